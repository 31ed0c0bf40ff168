"""Lines that name something, as the top line of a class's box does, and do not merely mention it."""

import re
from typing import NamedTuple

from umlatlas.indexer.identifiers import IDENTIFIER, cut, is_unspaced, stem

_MOST_WORDS, _MOST_CHARACTERS, _MOST_ICONS, _LONGEST_LINE = 3, 8, 2, 120
_ONLY_WORDS = re.compile(r"[\w ]+")
_TITLE = re.compile(
    r"""
    \s* (?: (?: [«《] | << ) [^«《<»》>]* [»》>]+ \s* )?  # a stereotype
    (?: [ACEI] \  (?=[A-Z]) )?                         # a letter in a circle
    (?: [\w. ]+ :: )*                                  # packages
    (?P<name> [^-+#~:=,(<\[{\s] [^:=,(<\[{]* )         # a member has a visibility, a type or brackets
    (?: < .* > | \{ .* \} | \(from\ .* \) )? \s*       # parameters, {abstract}, Rose's package
    """,
    re.VERBOSE,
)


class Title(NamedTuple):
    spelling: str
    runs: tuple[str, ...]
    """Several words run together, since OCR can put a space into a name: `RentBikeC ontroller`."""
    start: int
    end: int


def title_in(line: str) -> Title | None:
    if len(line) > _LONGEST_LINE or not (found := _TITLE.fullmatch(line)):
        return None
    words = list(IDENTIFIER.finditer(line, *found.span("name")))
    spaced = [word for word in words if not is_unspaced(word[0])]
    if spaced and len(words) - len(spaced) <= _MOST_ICONS:  # OCR reads an icon as a Chinese character
        words = spaced
    if not words or len(words) > (_MOST_WORDS if spaced else _MOST_CHARACTERS):
        return None
    start, end = words[0].start(), words[-1].end()
    if len(words) > 1 and (line[start].islower() or not _ONLY_WORDS.fullmatch(line, start, end)):
        return None
    spelling = "".join(cut(word[0]).spelling for word in words)
    return Title(spelling, (stem(spelling),) if len(words) > 1 else (), start, end) if spelling else None
