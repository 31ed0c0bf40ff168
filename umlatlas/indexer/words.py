"""Text into words, the same way for what is indexed and what is asked."""

import re
import unicodedata
from collections.abc import Iterable

import Stemmer

from umlatlas.errors import UsageError
from umlatlas.indexer.interface import Query, Term

MAX_QUERY_LENGTH = 1000

_LONGEST_RUN = 4
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")
_HUMP = re.compile(r"(?<=[a-zа-я])(?=[A-ZА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNDECOMPOSED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_TERM = re.compile(r'(-?)(?:"([^"]*)"|(\S+))')


def words_of(text: str) -> list[str]:
    """The words in order, then each compound's parts run together, since `OrderItem` is also typed `orderitem`."""
    compounds = [_parts(chunk) for chunk in re.split(r"[\s/]+", text)]
    runs = [
        "".join(parts[start:end])
        for parts in compounds
        for start in range(len(parts))
        for end in range(start + 2, min(start + _LONGEST_RUN, len(parts)) + 1)
        if parts[start].isascii()
    ]
    return _stemmed([*(part for parts in compounds for part in parts), *runs])


def parse_query(text: str, types: Iterable[str] = ()) -> Query:
    """Every term must match. A quoted term is a phrase, `-term` excludes, and other punctuation only parts words."""
    if len(text) > MAX_QUERY_LENGTH:
        raise UsageError(f"A query may have at most {MAX_QUERY_LENGTH} characters.")
    wanted: list[Term] = []
    excluded: list[Term] = []
    for minus, quoted, bare in _TERM.findall(text):
        if parts := _parts(quoted or bare):
            spellings = dict.fromkeys(tuple(_stemmed(words)) for words in (parts, ["".join(parts)]))
            (excluded if minus else wanted).append(tuple(spellings))
    if text.strip() and not wanted and not excluded:
        wanted.append(((),))  # punctuation alone finds nothing, not everything
    return Query(tuple(wanted), tuple(excluded), tuple(types))


def _parts(text: str) -> list[str]:
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _WORD.findall(_HUMP.sub(" ", plain).casefold().translate(_UNDECOMPOSED))


def _stemmed(words: list[str]) -> list[str]:
    return list(Stemmer.Stemmer("english", 0).stemWords(words))  # a stemmer may not be shared between threads
