"""Facets and filters as links: each leads to the same search with one thing changed."""

from collections.abc import Callable
from dataclasses import dataclass

from umlatlas.labels import GROUPS
from umlatlas.web.asking import Search
from umlatlas.web.wording import licence_name, place, type_name

_GROUPS = ("structure", "behaviour", "interaction")
_FACETS: dict[str, tuple[str, Callable[[str], str]]] = {
    "type": ("Type", type_name),
    "source": ("Source", place),
    "owner": ("Owner", str),
    "licence": ("Licence", licence_name),
    "language": ("Language", str),
    "size": ("Size", str),
    "year": ("First seen", str),
    "review": ("Review", str),
}


@dataclass(frozen=True)
class Option:
    value: str
    text: str
    count: int
    chosen: bool
    url: str


@dataclass(frozen=True)
class Facet:
    name: str
    heading: str
    options: list[Option]


def facets(asked: Search, counts: dict[str, dict[str, int]]) -> list[Facet]:
    types = counts.get("type", {})
    groups = {name: sum(types.get(member, 0) for member in GROUPS[name]) for name in _GROUPS}
    found = [Facet("group", "Group", [_option(asked, "type", *each) for each in groups.items()])]
    for name, (heading, _) in _FACETS.items():
        values = dict.fromkeys(getattr(asked, name), 0) | counts.get(name, {})
        commonest = sorted(values.items(), key=lambda each: -each[1])
        options = [_option(asked, name, *each) for each in commonest if name != "type" or each[0] not in _GROUPS]
        found.append(Facet(name, heading, options))
    useful = (Facet(each.name, each.heading, [o for o in each.options if o.count or o.chosen]) for each in found)
    return [facet for facet in useful if facet.options]


def chosen(asked: Search) -> list[tuple[str, str]]:
    """Each filter in force, with the URL that drops it."""
    options = (_option(asked, name, value, 0) for name in _FACETS for value in getattr(asked, name))
    ranges = {
        "min_confidence": f"confidence from {asked.min_confidence:.0%}",
        "since": f"since {asked.since}",
        "before": f"before {asked.before}",
    }
    return [
        *((option.text, option.url) for option in options),
        *((text, asked.url(**{name: None})) for name, text in ranges.items() if getattr(asked, name)),
    ]


def _option(asked: Search, name: str, value: str, count: int) -> Option:
    values: list[str] = getattr(asked, name)
    toggled = [each for each in values if each != value] if value in values else [*values, value]
    return Option(value, _FACETS[name][1](value), count, value in values, asked.url(**{name: toggled}))
