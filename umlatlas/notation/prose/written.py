"""A description that a person wrote: a line for the alt text, then lines under headings that end in a colon."""

from textwrap import shorten

from umlatlas.notation.names import one_line
from umlatlas.notation.prose.description import Description, Section

_LONGEST_SUMMARY = 300


def describe_written(text: str) -> Description:
    first, *others = list(filter(None, map(one_line, text.splitlines()))) or ["Nothing legible"]
    summary = shorten(first, _LONGEST_SUMMARY, placeholder="…")
    sections = [
        Section("About this description", ["This description was written by a person."]),
        Section("What the picture shows", [first] * (summary != first)),
    ]
    for line, following in zip(others, [*others[1:], ":"], strict=False):
        if _is_heading(line) and not _is_heading(following):
            sections.append(Section(line.removesuffix(":"), []))
        else:
            sections[-1].items.append(line.removeprefix("- "))
    stop = "." * summary[-1].isalnum()
    return Description(f"{summary}{stop} Written by a person.", [each for each in sections if each.items])


def as_draft(machines: Description) -> str:
    """For a person to start from: without what it says about itself."""
    return str(Description(machines.summary.rpartition(" Machine-read")[0], machines.sections[1:]))


def _is_heading(line: str) -> bool:
    return line.endswith(":") and not line.startswith("- ")
