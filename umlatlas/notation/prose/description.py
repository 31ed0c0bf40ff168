"""The shape of a description, and what each one says about itself."""

from dataclasses import dataclass
from typing import Literal

from umlatlas.notation.names import one_line
from umlatlas.notation.prose.english import counted

Origin = Literal["picture", "source", "person"]
"""What a model rests on: the pixels, the source embedded in the file, or a person's correction."""

SURE = 0.6
_LONGEST_NAME_IN_SUMMARY = 40
_ORIGINS: dict[Origin, tuple[str, str]] = {
    "picture": ("Machine-read", "This description was machine-read from the picture, and may be wrong or incomplete."),
    "source": ("Machine-read from its source", "This description was machine-read from the source inside the file."),
    "person": ("Corrected by a person", "This description was machine-read, and then corrected by a person."),
}


@dataclass(frozen=True)
class Section:
    heading: str
    items: list[str]
    """Plain text, a sentence or a line each."""


@dataclass(frozen=True)
class Description:
    summary: str
    """Short enough for alt text."""
    sections: list[Section]

    def __str__(self) -> str:
        blocks = ("\n".join([f"{each.heading}:", *(f"- {item}" for item in each.items)]) for each in self.sections)
        return "\n\n".join([self.summary, *blocks]) + "\n"


class Doubts:
    """Marks each unsure part where it is said, and lists them all at the end."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._parts: dict[str, None] = {}

    def mark(self, words: str, confidence: float, part: str) -> str:
        if confidence >= SURE or self._origin == "person":
            return words
        self._parts[part] = None
        return f"{words} (unsure)"

    def sentence(self, words: str, confidence: float) -> str:
        return f"{self.mark(words, confidence, f'Whether {_lowered(words)}')}."

    def description(self, summary: str, sections: list[Section]) -> Description:
        short, long = _ORIGINS[self._origin]
        about = [long]
        if self._parts:
            short += f", unsure in {counted(len(self._parts), 'place')}"
            about.append("Each doubtful part is marked as unsure, and the last section lists them.")
            sections = [*sections, Section("Where the reading is unsure", [f"{part}." for part in self._parts])]
        sections = [Section("About this description", about), *sections]
        return Description(
            one_line(f"{summary} {short}."),
            [Section(one_line(each.heading), list(map(one_line, each.items))) for each in sections if each.items],
        )


def shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME_IN_SUMMARY else f"{name[: _LONGEST_NAME_IN_SUMMARY - 1]}…"


def _lowered(sentence: str) -> str:
    first, _, rest = sentence.partition(" ")
    return f"{first.lower()} {rest}" if first in ("A", "An", "The", "Each", "For") else sentence
