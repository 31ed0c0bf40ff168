"""Finding identifiers in text, cutting them into parts, and folding and stemming those."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import Stemmer

_LONGEST_WORD = 64
_LONGEST_RUN = 4
_UNSPACED = "\u3040-\u3098\u309d-\u30fa\u30fc-\u30ff\u3400-\u9fff\uff66-\uff9d"
_MARKS = "\u0300-\u036f\u3099\u309a\uff9e\uff9f"

_LETTERS = rf"[^\W{_UNSPACED}]{{0,{_LONGEST_WORD}}}"

IDENTIFIER = re.compile(rf"[^\W_{_UNSPACED}]{_LETTERS}(?:(?!--)[-{_MARKS}]{_LETTERS}){{0,16}}|[{_UNSPACED}][{_MARKS}]?")
"""In scripts without spaces each character is one, and longer words are found as phrases."""

_PART = re.compile(r"0+|A[Am]*?(?=Am*am*a)|A[Am]*[am]*|a[am]*")
"""Over the kinds of an identifier's characters."""
_ACCENT = re.compile("[\u0300-\u0305\u0307-\u036f]|(?<!и)\u0306")  # Russian endings need their й
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_NOT_WORD = re.compile(r"[\W_]")
_UNDECOMPOSED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


class Identifier(NamedTuple):
    spelling: str
    """Folded and run together, but not stemmed."""
    parts: tuple[str, ...]
    runs: tuple[str, ...]
    """Neighbouring parts run together, since `OrderItem` is also typed `orderitem`."""
    spans: tuple[tuple[int, int], ...]
    """Where each part is."""


class _Stemmers(threading.local):
    def __init__(self) -> None:
        self.english, self.russian = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("russian", 0)


_stemmers = _Stemmers()


def is_cyrillic(word: str) -> bool:
    return "а" <= word[-1:] <= "я"


def is_unspaced(identifier: str) -> bool:
    return bool(_UNSPACED_CHARACTER.match(identifier))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    stemmer = _stemmers.russian if is_cyrillic(word) else _stemmers.english
    return str(stemmer.stemWord(word[:_LONGEST_WORD]))


@lru_cache(maxsize=50_000)
def cut(identifier: str) -> Identifier:
    words: list[str] = []
    spans: list[tuple[int, int]] = []
    for match in _PART.finditer("".join(map(_kind, identifier))):
        if word := _folded(identifier[match.start() : match.end()]):
            words.append(word)
            spans.append(match.span())
    runs = [stem("".join(words[first : last + 1])) for first, last in run_ranges(len(words))]
    return Identifier("".join(words)[:_LONGEST_WORD], tuple(map(stem, words)), tuple(runs), tuple(spans))


@cache
def run_ranges(count: int) -> list[tuple[int, int]]:
    """The first and last part of each run, in an identifier of so many parts."""
    short = [(first, last) for first in range(count) for last in range(first + 1, min(first + _LONGEST_RUN, count))]
    return [*short, (0, count - 1)] if count > _LONGEST_RUN else short


@cache
def _kind(character: str) -> str:
    if re.match(f"[{_MARKS}]", character):
        return "m"
    if character in "_-":
        return " "
    return "0" if character.isdigit() else "A" if character.isupper() else "a"


def _folded(part: str) -> str:
    if part.isascii():
        return part.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", part).casefold())
    return _NOT_WORD.sub("", unicodedata.normalize("NFC", bare)).translate(_UNDECOMPOSED)
