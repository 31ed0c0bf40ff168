"""A query in the server's language."""

from dataclasses import replace
from typing import Any

from umlatlas.indexer.elasticsearch.mapping import encoded
from umlatlas.indexer.interface import FACETS, MOST_FACET_VALUES, MOST_SIMILAR, Counted, Named, Query, Term
from umlatlas.indexer.words import SIGN_WEIGHTS

Json = dict[str, Any]

_WEIGHTS = {"words.names": 3, "words.folders": 1, "words.context": 1, "words.text": 2}
_SCORED_PHRASES = 4
_CANDIDATES = MOST_SIMILAR * 3 // 2


def ranking(query: Query) -> Json:
    """Each hit's `sort` holds its score and its id, so nothing stored is read."""
    by = "_score" if query.terms or query.like is not None else "confidence"
    order = [{by: "desc"}, {"id": "asc"}]
    return {"query": _matching(query), "sort": order, "stored_fields": "_none_"}


def id_and_score(query: Query, hit: Json) -> tuple[str, float]:
    score, diagram = hit["sort"][:2]
    return diagram, score if query.like is None else 2 * score - 1  # the server gives (1 + cosine) / 2


def searches(query: Query, limit: int, offset: int, with_facets: bool) -> list[Json]:
    """The total with most facets, the page, and each facet that is filtered on.

    Apart, the page can skip documents that cannot be on it, and the server caches the counts between pages.
    """
    facets = FACETS if with_facets else ()
    page = ranking(query) | {"size": limit, "from": offset}
    counts = _counting(query, [name for name in facets if name not in query.among])
    unfiltered = [
        _counting(replace(query, among={key: values for key, values in query.among.items() if key != name}), [name])
        for name in facets
        if name in query.among
    ]
    if query.like is not None:  # finding the neighbours is the whole cost, so it is not done twice
        return [counts | page, *unfiltered]
    return [counts, page | {"track_total_hits": False}, *unfiltered]


def _counting(query: Query, facets: list[str]) -> Json:
    counts = {name: {"terms": {"field": name, "size": MOST_FACET_VALUES}} for name in facets}
    return {"query": {"bool": {"filter": _matching(query)}}, "size": 0, "track_total_hits": True, "aggs": counts}


def _matching(query: Query) -> Json:
    filters: list[Json] = [{"terms": {name: list(values)}} for name, values in query.among.items()]
    if query.min_confidence:
        filters.append({"range": {"confidence": {"gte": query.min_confidence}}})
    if dates := {end: at for end, at in (("gte", query.since), ("lt", query.before)) if at is not None}:
        filters.append({"range": {"first_seen": dates | {"format": "epoch_second"}}})
    filters += map(_structure, query.structure)
    unseen = {"term": {"audience": "owner" if query.public else "public"}}
    wanted, excluded = [_term(term) for term in query.terms if term not in query.spared], map(_term, query.excluded)
    if spared := [_term(term) for term in query.terms if term in query.spared]:
        wanted.append({"bool": {"should": spared, "minimum_should_match": query.least_spared}})
    matching = {"bool": {"must": wanted, "filter": filters, "must_not": [unseen, *excluded]}}
    if query.like is None:
        return matching
    if not any(query.like):
        return {"match_none": {}}
    nearest = {"query_vector": encoded(query.like), "k": MOST_SIMILAR, "num_candidates": _CANDIDATES}
    return {"knn": {"field": "vector", "filter": matching, **nearest}}


def _structure(condition: Named | Counted) -> Json:
    holds: Json
    if isinstance(condition, Counted):
        holds = {"range": {"classes": {"gte": condition.least, "lte": condition.most}}}
    else:
        holds = {"term": {condition.role: condition.name}}
    return holds if condition.is_wanted else {"bool": {"must_not": holds}}


def _term(term: Term) -> Json:
    """A term's own spellings come first. Its slips are more than a query may have clauses, so they go as one set."""
    scored = [*term[:_SCORED_PHRASES], *(phrase for phrase in term[_SCORED_PHRASES:] if len(phrase) > 1)]
    slips = [phrase[0] for phrase in term[_SCORED_PHRASES:] if len(phrase) == 1]
    options: list[Json] = []
    for field, weight in _WEIGHTS.items():
        for phrase in scored:
            boost = weight * SIGN_WEIGHTS.get(phrase[0][0], 1)
            options.append({"match_phrase": {field: {"query": " ".join(phrase), "boost": boost}}})
        if slips:
            options.append({"terms": {field: slips, "boost": weight}})
    return {"bool": {"should": options}}
