"""How names, places and numbers read on a page: the templates' filters."""

import re
import shlex
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup

from umlatlas.catalog.origins import short_name
from umlatlas.labels import GROUPS, REJECTED
from umlatlas.notation.members import member_text
from umlatlas.notation.prose import describe_unread
from umlatlas.notation.prose.description import SURE
from umlatlas.records import Diagram, SavedCollection, Sighting
from umlatlas.web.model_form import node_names

_TYPE_NAMES = {"er": "ER", "bpmn": "BPMN", "istar": "iStar", REJECTED: "not UML"}
_FORMAT_NAMES = {"plantuml": "PlantUML", "istarml": "iStarML", "pistar": "piStar", "text": "Text"}
_ENOUGH_FOR_ALT_TEXT = 500
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def type_name(label: str) -> str:
    return _TYPE_NAMES.get(label, label.replace("_", " "))


def format_name(format: str) -> str:
    return _FORMAT_NAMES.get(format, format.upper())


def alt_text(diagram: Diagram) -> str:
    opening = diagram.text and diagram.text[:_ENOUGH_FOR_ALT_TEXT]
    return diagram.summary or describe_unread(diagram.type, opening).summary


def licence_name(folded: str) -> str:
    """The index folds case, and people know `MIT` and `Apache-2.0`."""
    return re.sub(r"[a-z]+", lambda word: _licence_word(word[0]), folded)


def _licence_word(word: str) -> str:
    if word in ("unknown", "permissive", "only", "or", "later"):
        return word
    return word.upper() if len(word) <= 4 else word.capitalize()


def group(label: str) -> str:
    """The narrowest group that has it, since every interaction is also a behaviour."""
    holding = [name for name, members in GROUPS.items() if label in members]
    return min(holding, key=lambda name: len(GROUPS[name]), default="other")


def name(diagram: Diagram) -> str:
    if not diagram.sightings:
        return diagram.id[:12]
    path = diagram.sightings[0].path
    if is_link(path):
        path = unquote(path.partition("?")[0])
    return path.rstrip("/").rpartition("/")[2]


def place(source: str) -> str:
    """A source as the index names it, but a folder with only one of its parents."""
    return "/".join(source.split("/")[-2:]) if source.startswith("/") else source


def origin(seen: Sighting) -> str:
    return place(short_name(seen.source, is_repository=seen.commit is not None))


def makeup(collection: SavedCollection) -> str:
    if collection.manifest:
        return f"rebuilt from the manifest {collection.manifest[:12]}"
    if collection.search is None:
        return "chosen one by one"
    added = f", and {collection.added:,} added" * bool(collection.added)
    return f"{f'the search `{collection.search}`' if collection.search else 'the whole atlas'}{added}"


def is_link(url: str | None) -> bool:
    """A crawled `javascript:` address must never become a link, and browsers do not follow `file:`."""
    return bool(url and _WEB_ADDRESS.match(url))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def day(stamp: str) -> str:
    moment = datetime.fromisoformat(stamp).astimezone(UTC)
    return f"{moment.day} {moment:%b %Y}"


def clock(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone(UTC):%H:%M} UTC"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def mood(outcome: str) -> str:
    if outcome in ("running", "queued", "interrupted", "out of time"):
        return "other"
    return "good" if outcome in ("done", "count reached") else "bad"


def with_code(text: str) -> Markup:
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if number % 2 else part for number, part in parts)


_NAMES = (type_name, licence_name, group, name, place, origin, makeup, is_link, mood, with_code)
_MODELS = (format_name, alt_text, member_text, node_names)
_AMOUNTS = (counted, day, clock, duration)
FILTERS: dict[str, Callable[..., Any]] = {
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "shell_word": shlex.quote,
    **{each.__name__: each for each in (*_NAMES, *_MODELS, *_AMOUNTS)},
}
TESTS: dict[str, Callable[..., bool]] = {"unsure": lambda part: part.confidence < SURE}
