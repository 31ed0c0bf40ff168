"""The text in and around a class's box, as tools and people spell it and as OCR reads it."""

from umlatlas.notation.members.headings import parse_heading
from umlatlas.notation.members.multiplicity import as_multiplicity, parse_end
from umlatlas.notation.members.rows import is_continuation, is_section_title, member_text, parse_member, parse_members

__all__ = [
    "as_multiplicity",
    "is_continuation",
    "is_section_title",
    "member_text",
    "parse_end",
    "parse_heading",
    "parse_member",
    "parse_members",
]
