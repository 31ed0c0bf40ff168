"""Punctuation and brackets."""

import re
import unicodedata
from functools import lru_cache

LONGEST_ROW = 1000
_LOOKALIKES = str.maketrans(
    dict.fromkeys("‐‑‒–—―−─", "-")
    | dict.fromkeys("∗★☆✱✳✶⁎⋆", "*")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad\ufffd", "")
    | dict(zip("《》≪≫⟪⟫‹›〈〉【】〔〕。、∶∼˜", "«»«»«»<><>[]().,:~~", strict=True))
    | {"→": "->", "∷": "::", "①": "I"}
)
_BRACKET = re.compile(r"->|=>|[<>()\[\]{}]")
_OPENERS = {">": "<", ")": "(", "]": "[", "}": "{"}


def tidy(text: str) -> str:
    """One line, with ASCII punctuation in place of full-width and typographic forms."""
    return " ".join(unicodedata.normalize("NFKC", text[:LONGEST_ROW].translate(_LOOKALIKES)).split())[:LONGEST_ROW]


@lru_cache(maxsize=16)  # a long row is asked about again for each line that may continue it
def masked(text: str) -> str:
    """With all that lies between a pair of brackets overwritten, so that a search finds only what is outside."""
    letters, opened = list(text), list[tuple[str, int]]()
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in _OPENERS.values():
            opened.append((bracket[0], bracket.end()))
        elif (wanted := _OPENERS.get(bracket[0])) and any(opener == wanted for opener, _ in opened):
            while (last := opened.pop())[0] != wanted:
                pass
            letters[last[1] : bracket.start()] = "_" * (bracket.start() - last[1])
    return "".join(letters)


def split_outside(text: str, separator: str) -> list[str]:
    """Split at a pattern, but not inside brackets."""
    cuts = [0, *(edge for found in re.finditer(separator, masked(text)) for edge in found.span()), len(text)]
    return [text[start:end].strip() for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def partition_outside(text: str, separator: str) -> tuple[str, str]:
    found = re.search(separator, masked(text))
    return (text[: found.start()].strip(), text[found.end() :].strip()) if found else (text.strip(), "")


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
