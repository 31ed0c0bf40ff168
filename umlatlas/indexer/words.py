"""Text into words, the same way for what is indexed and what is asked."""

import re
import unicodedata
from collections.abc import Iterable

import Stemmer

from umlatlas.errors import UsageError
from umlatlas.indexer.interface import Phrase, Query

MAX_QUERY_LENGTH = 1000

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")
_HUMP = re.compile(r"(?<=[a-zа-я])(?=[A-ZА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNDECOMPOSED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_TERM = re.compile(r'(-?)(?:"([^"]*)"|(\S+))')


def words_of(text: str) -> list[str]:
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    words = _WORD.findall(_HUMP.sub(" ", plain).casefold().translate(_UNDECOMPOSED))
    return list(Stemmer.Stemmer("english", 0).stemWords(words))  # a stemmer may not be shared between threads


def parse_query(text: str, types: Iterable[str] = ()) -> Query:
    """Every term must match. A quoted term is a phrase, `-term` excludes, and other punctuation only parts words."""
    if len(text) > MAX_QUERY_LENGTH:
        raise UsageError(f"A query may have at most {MAX_QUERY_LENGTH} characters.")
    wanted: list[Phrase] = []
    excluded: list[Phrase] = []
    for minus, quoted, bare in _TERM.findall(text):
        if phrase := tuple(words_of(quoted or bare)):
            (excluded if minus else wanted).append(phrase)
    if text.strip() and not wanted and not excluded:
        wanted.append(())  # punctuation alone finds nothing, not everything
    return Query(tuple(wanted), tuple(excluded), tuple(types))
