"""Which stretches of a text a query matches."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from umlatlas.indexer.identifiers import IDENTIFIER, cut, run_ranges, stem
from umlatlas.indexer.interface import Named, Phrase, Query
from umlatlas.indexer.titles import title_in
from umlatlas.indexer.words import GAP, forgiving, identifiers_in, in_order, parse_query


def highlighted(text: str, query_text: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it matches. Slips count only where nothing matches as it was typed."""
    exact, slipped, lengths = _phrases_for(query_text)
    stretches, start = [], 0
    for line in text.splitlines(keepends=True):
        stretches += [(phrase, start + first, start + end) for phrase, first, end in _stretches(line, lengths)]
        start += len(line)
    matches = [False] * len(text)
    for _, first, end in [each for each in stretches if each[0] in exact] or (e for e in stretches if e[0] in slipped):
        matches[first:end] = [True] * (end - first)
    groups = groupby(zip(text, matches, strict=True), key=lambda pair: pair[1])
    return [("".join(character for character, _ in pairs), match) for match, pairs in groups]


@lru_cache(maxsize=8)
def _phrases_for(query_text: str) -> tuple[set[Phrase], set[Phrase], set[int]]:
    """A page marks some hundreds of texts, and one query has thousands of slips."""
    query = parse_query(query_text)
    exact, slipped = _phrases(query), _phrases(forgiving(query) or query)
    return exact, slipped, {len(phrase) for phrase in slipped}


def _phrases(query: Query) -> set[Phrase]:
    names = {(stem(each.name),) for each in query.structure if isinstance(each, Named) and each.is_wanted}
    return {phrase for term in query.terms for phrase in term} | names


def _stretches(line: str, lengths: set[int]) -> Iterator[tuple[Phrase, int, int]]:
    """Whatever in a line a phrase of one of these lengths could match, with where it starts and ends."""
    if title := title_in(line):
        yield from (((run,), title.start, title.end) for run in title.runs)
    spans: list[tuple[int, int]] = []
    for match in IDENTIFIER.finditer(line):
        identifier = cut(match[0])
        own = [(match.start() + start, match.start() + end) for start, end in identifier.spans]
        spans += own
        for run, (first, last) in zip(identifier.runs, run_ranges(len(own)), strict=True):
            yield (run,), own[first][0], own[last][1]
    words, remaining = in_order(identifiers_in(line)), iter(spans)
    spans = [(0, 0) if word == GAP else next(remaining) for word in words]
    for length in lengths:
        for first in range(len(words) - length + 1):
            yield tuple(words[first : first + length]), spans[first][0], spans[first + length - 1][1]
