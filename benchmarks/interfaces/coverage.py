"""Which commands, methods and routes have no row."""

import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module

import typer.main
from fastapi import APIRouter

from benchmarks.interfaces.rows import Request, Row
from umlatlas import Atlas, web
from umlatlas.cli.app import app
from umlatlas.curation.collections import Collections
from umlatlas.curation.models import Models
from umlatlas.curation.removing import Removals
from umlatlas.curation.review import Review
from umlatlas.jobs.schedules import Schedules

UNTIMED = {
    "need Redis and PostgreSQL, and `benchmarks.harvest` runs them": ("umlatlas worker", "Atlas.enqueue", "Atlas.work"),
    "are the work of another row": (
        "Atlas.catalog",
        "Atlas.collections.ids",
        "Atlas.models.extract",
        "Atlas.removals.add",
        "Atlas.review.sheet",
    ),
}
_PARTS = {"collections": Collections, "models": Models, "removals": Removals, "review": Review, "schedules": Schedules}


def without_a_row(rows: Iterable[Row]) -> list[str]:
    """Nor a reason in UNTIMED."""
    calls = [call for row in rows for call in row.ways.values()]
    typed = [f"umlatlas {call} " for call in calls if isinstance(call, str)]
    named = [call.__code__.co_names for call in calls if callable(call)]
    sent = [call.line.partition("?")[0].split() for call in calls if isinstance(call, Request)]
    lacking = [
        *(each for each in _commands(typer.main.get_command(app), "umlatlas") if not _begins_any(each, typed)),
        *(".".join(("Atlas", *each)) for each in _methods() if not any({*each} <= {*names} for names in named)),
        *(
            f"{method} {route.path}"
            for route in _routes()
            for method in route.methods
            if not any(method == asked and route.path_regex.match(path) for asked, path in sent)
        ),
    ]
    return [each for each in lacking if not any(each in excused for excused in UNTIMED.values())]


def _begins_any(command: str, lines: list[str]) -> bool:
    return any(line.startswith(f"{command} ") for line in lines)


def _commands(command, path: str) -> Iterator[str]:
    if not hasattr(command, "commands"):
        yield path
    for name, each in getattr(command, "commands", {}).items():
        yield from _commands(each, f"{path} {name}")


def _methods() -> Iterator[tuple[str, ...]]:
    for name in _public(Atlas):
        yield from ((name, each) for each in _public(_PARTS[name])) if name in _PARTS else [(name,)]


def _public(kind: type) -> list[str]:
    return [name for name in dir(kind) if not name.startswith("_")]


def _routes() -> list:
    modules = (import_module(each.name) for each in pkgutil.walk_packages(web.__path__, "umlatlas.web."))
    routers = {id(each): each for module in modules for each in vars(module).values() if isinstance(each, APIRouter)}
    return [route for router in routers.values() for route in router.routes]
