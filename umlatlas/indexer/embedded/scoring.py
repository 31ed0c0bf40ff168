"""Which documents answer a query's words, structure or example, and how well."""

import math
from collections.abc import Iterable

import numpy as np
import sqlalchemy as sa

from umlatlas.indexer.embedded.arrays import Array, Records
from umlatlas.indexer.embedded.mirror import Mirror
from umlatlas.indexer.embedded.postings import Table, possible_phrases, role_word
from umlatlas.indexer.interface import Counted, Named, Phrase, Query
from umlatlas.indexer.words import SIGN_WEIGHTS

_IN_FILE_NAME = 3
_USUAL_LENGTH = 300
_VECTORS_IN_CACHE = 512


def by_words(connection: sa.Connection, mirror: Mirror, query: Query, visible: Array) -> tuple[Array, Array]:
    """A mask of the matches, and every slot's relevance. Repeats add nothing: a class is named once, a type often."""
    total = np.count_nonzero(visible)

    def holding(table: Table, phrases: Iterable[Phrase]) -> Array:
        mask = np.zeros_like(visible)
        for phrase in phrases:
            mask[mirror.postings.slots(connection, mirror.rows["key"], table, phrase)] = True
        return np.logical_and(mask, visible, out=mask)

    def rarity(mask: Array) -> np.float32:
        return np.float32(math.log((total + 1) / (np.count_nonzero(mask) + 0.5)))

    matches, scores = visible.copy(), np.zeros(len(visible), np.float32)
    for term in query.excluded:
        matches &= ~holding("anywhere", possible_phrases(connection, term))
    spared_held = np.zeros(len(visible), np.int16)
    for term in query.terms:
        phrases = possible_phrases(connection, term)
        anywhere = holding("anywhere", phrases)
        if term in query.spared:
            spared_held += anywhere
        else:
            matches &= anywhere
        if not matches.any():
            break
        scores += rarity(anywhere) * (anywhere + np.float32(_IN_FILE_NAME) * holding("names", phrases))
        for phrase in term:
            if weight := SIGN_WEIGHTS.get(phrase[0][0]):
                named = holding("anywhere", [phrase])
                scores += weight * rarity(named) * named
    matches &= spared_held >= query.least_spared
    # Far gentler than BM25, under which a mention in a small diagram beats a class's name in a large one.
    return matches, scores / np.sqrt(np.sqrt(1 + mirror.rows["length"] / _USUAL_LENGTH))


def by_structure(connection: sa.Connection, mirror: Mirror, condition: Named | Counted) -> Array:
    if isinstance(condition, Counted):
        holds = (mirror.rows["classes"] >= condition.least) & (mirror.rows["classes"] <= condition.most)
    else:
        holds, word = np.zeros(len(mirror.rows), bool), role_word(condition.role, condition.name)
        holds[mirror.postings.slots(connection, mirror.rows["key"], "anywhere", (word,))] = True
    return holds if condition.is_wanted else ~holds


def by_likeness(vectors: Records, like: bytes, candidates: Array) -> tuple[Array, Array]:
    """A mask of the candidates that have a vector, and their cosines, by slot."""
    example = np.frombuffer(like, np.int8).astype(np.float32)
    places = np.flatnonzero(candidates.take(vectors["slot"]))
    products = np.empty(len(places), np.float32)
    for start in range(0, len(places), _VECTORS_IN_CACHE):
        some = slice(start, start + _VECTORS_IN_CACHE)
        products[some] = vectors["numbers"].take(places[some], axis=0).astype(np.float32) @ example
    matches, cosines = np.zeros_like(candidates), np.zeros(len(candidates), np.float32)
    slots = vectors["slot"][places]
    matches[slots] = True
    cosines[slots] = np.clip(products / np.maximum(vectors["norm"][places] * np.linalg.norm(example), 1), -1, 1)
    return matches, cosines
