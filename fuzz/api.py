"""`python -m fuzz.api`: schemathesis against a real `umlatlas serve` on loopback, over an atlas of the examples.

Requests go to that server alone and follow no redirect. Its only source is a folder, so no route has anywhere to fetch.
"""

import argparse
import json
import os
import pkgutil
import random
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, suppress
from dataclasses import dataclass, field
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote

import hypothesis
import requests
import schemathesis
from fastapi import APIRouter, FastAPI
from fastapi.routing import APIRoute
from hypothesis import HealthCheck
from hypothesis.errors import Unsatisfiable
from schemathesis import APIOperation as Route
from schemathesis import GenerationMode
from schemathesis.core.control import SkipTest
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

import umlatlas.web
from tests.notation.models import shop, travel
from tests.support import CHART, EXAMPLES, cli
from tests.web.served import TOKEN, Client, serving, through_a_proxy
from umlatlas import Atlas
from umlatlas.notation.json_form import as_json

ODD_TEXTS = [
    *("", " ", "\0", "a\0b", "\ud800", "\udcff", "\uffff", "\r\n", "\u202e", "ß" * 64, "İ" * 64, "😀", "x" * 300),
    *("-", ".", "..", "%", "%s{0}", "'", '"', "\\", "/", "<b>", "=1+1", "http://[", "file://", "x://", "٣", "²"),
    *("-1", "0", "9" * 20, "9" * 400, "9" * 5000, "1e999", "nan", "0000", "0001-01-01", "9999-12-31", "classes:<0"),
]
ODD_VALUES: list[object] = [
    *ODD_TEXTS,
    -1,
    0,
    2**31,
    2**63,
    10**400,
    1e308,
    0.5,
    True,
    None,
    [],
    {},
    [[]],
    {"\ud800": "\0"},
]
_FOR_PROGRAMS = ("/api/", "/health")
_REMOVING = ("DELETE /api/diagrams/{id}", "POST /diagrams/{id}/remove")
_CORRECTING = "POST /diagrams/{id}/correction"


def real_values(atlas: Atlas) -> dict[str, list[Any]]:
    """By the name of a parameter, values that get past its checks."""
    ids = [hit.id for hit in atlas.search(limit=100).hits]
    models, types = [as_json(shop()), as_json(travel())], ["class", "sequence", "photo", "not_uml"]
    atlas.collections.save("mine", "order")
    atlas.review.sample("mine", 8)
    for id, model in zip(ids, models, strict=False):
        atlas.models.correct(id, model)
    return {
        "id": [*ids[:2] * 8, *ids, ids[2][:6].upper()],
        "like": ids,
        "batch": [atlas.review.label({id: "class"}, "ada", vote=True).batch for id in ids[2:6]],
        "q": ["order", "custmer", '"order line" -draft', "class:Order classes:>1"],
        "type": types,
        "types": [{id: type} for id in ids[2:] for type in types],
        "format": ["json", "plantuml", "xmi", "istarml", "pistar", "text", *["manifest"] * 4, "parquet", "webdataset"],
        "model": models,
        "basis": [json.dumps(model) for model in models],
        "file": [json.dumps(models[0]).encode(), atlas.models.get(ids[0]).to("xmi").encode()],
        "sheet": [atlas.review.sheet().encode(), f"id,label,time\n{ids[6]},class,2026-03-31 14:05\n".encode()],
        "image": [CHART, (EXAMPLES / "shop/payment-classes.svg").read_bytes()],
        "source": [str(EXAMPLES)],
        "size": ["small", 3],
        "action": ["add", "exclude"],
        "included": [True, False],
        "token": [TOKEN],
        **{name: ["mine", "mine", "Gespräche 1"] for name in ("name", "sample", "collection", "rater")},
        **{name: [1, 2] for name in ("limit", "offset", "seed", "max_per_type", "max_per_repository")},
    }


def with_the_pages(served: dict[str, Any]) -> dict[str, Any]:
    """The server's own description, and one of the pages and forms that it leaves out."""
    app = FastAPI()
    for module in pkgutil.iter_modules(umlatlas.web.__path__, "umlatlas.web."):
        for router in vars(import_module(module.name)).values():
            for route in router.routes if isinstance(router, APIRouter) else ():
                if isinstance(route, APIRoute) and not route.include_in_schema:
                    app.add_api_route(route.path, route.endpoint, methods=list(route.methods or ()))
    pages = app.openapi()
    # This one form has as many fields as its model has parts, so its route declares none.
    fields = ["basis", "rater", "more", "classes-0-name", "classes-0-kind", "classes-0-attributes", "classes-0-remove"]
    fields += ["relations-0-source", "relations-0-target", "actors-0-name", "actors-0-kind", "elements-0-actor"]
    form = {"type": "object", "properties": {name: {"type": "string"} for name in fields}, "required": ["basis"]}
    body = {"required": True, "content": {"application/x-www-form-urlencoded": {"schema": form}}}
    pages["paths"][_CORRECTING.split()[1]]["post"]["requestBody"] = body
    schemas = pages["components"]["schemas"] | served["components"]["schemas"]
    return served | {"paths": served["paths"] | pages["paths"], "components": {"schemas": schemas}}


class Asked(NamedTuple):
    path: dict[str, Any]
    query: dict[str, Any]
    body: Any


@dataclass
class Mixer:
    real: dict[str, list[Any]]
    chance: random.Random

    def mixed(self, case: schemathesis.Case) -> Asked:
        """Generated values seldom get past a route's first check, so most are dropped or swapped for real ones."""
        is_record = isinstance(case.body, dict) and all(isinstance(name, str) for name in case.body)
        body = self._fields(case.body, 0.15 if len(case.body) < 4 else 0.6) if is_record else case.body
        return Asked(self._fields(case.path_parameters or {}, 0), self._fields(case.query or {}, 0.85), body)

    def swept(self, route: Route, most: int) -> Iterator[Asked]:
        """Requests that are right but for one odd value."""
        fields = [(each.location.value, each.name, each.is_required) for each in (*route.path_parameters, *route.query)]
        for body in route.body:
            schema = body.definition["schema"]
            schema = route.schema.raw_schema["components"]["schemas"].get(schema.get("$ref", "").split("/")[-1], schema)
            needed = (*schema.get("required", ()), "format", "size")
            fields += [("body", name, name in needed) for name in schema.get("properties", ())]
        trials = [
            (place, name, odd) for place, name, _ in fields for odd in (ODD_VALUES if place == "body" else ODD_TEXTS)
        ]
        for place, name, odd in self.chance.sample(trials, min(most, len(trials))):
            parts: dict[str, dict[str, Any]] = {"path": {}, "query": {}, "body": {}}
            for each_place, each, is_needed in fields:
                if is_needed:
                    parts[each_place][each] = self._real(each, route)
            is_nested = (name in self.real and isinstance(self.real[name][0], dict | bytes)) or name == "basis"
            parts[place][name] = self._spoilt(self._real(name, route), odd) if is_nested else odd
            yield Asked(**parts)

    def _real(self, name: str, route: Route) -> Any:
        if route.path.endswith("/samples"):
            return {"name": f"sample {self.chance.random()}", "size": 3}[name]
        return "manifest" if (name, route.method) == ("format", "post") else self.chance.choice(self.real[name])

    def _fields(self, given: dict[str, Any], dropped: float) -> dict[str, Any]:
        kept = [name for name in given if name in ("basis", "format") or self.chance.random() >= dropped]
        return {name: self._value(name, given[name]) for name in kept}

    def _value(self, name: str, generated: Any) -> Any:
        if (lot := self.chance.random()) < 0.1:
            return self.chance.choice(ODD_VALUES)
        return generated if lot < 0.25 or name not in self.real else self.chance.choice(self.real[name])

    def _spoilt(self, value: Any, odd: Any) -> Any:
        """With one place in it made odd."""
        if isinstance(value, str | bytes) and value[:1] in ("{", b"{"):
            spoilt = json.dumps(self._spoilt(json.loads(value), odd))
            return spoilt if isinstance(value, str) else spoilt.encode()
        if isinstance(value, dict | list) and value and self.chance.random() < 0.95:
            key, copy = self.chance.choice(list(value) if isinstance(value, dict) else range(len(value))), value.copy()
            copy[key] = self._spoilt(value[key], odd)
            return copy
        if isinstance(value, bytes):
            at = self.chance.randrange(len(value))
            return value[:at] + _as_bytes(odd) + value[at + self.chance.randrange(9) :]
        return odd


def send(client: Client, route: Route, asked: Asked, headers: dict[str, str]) -> requests.Response:
    path = route.path.format_map({name: quote(_as_bytes(value), safe="") for name, value in asked.path.items()})
    kind = next((body.media_type for body in route.body), None)
    options: dict[str, Any] = {}
    if kind == "application/json" or (kind and not isinstance(asked.body, dict)):
        options, headers = {"data": json.dumps(asked.body, default=repr)}, headers | {"Content-Type": kind}
    elif kind == "multipart/form-data":
        files = {name for name, value in asked.body.items() if isinstance(value, bytes)}
        options = {"files": [(name, ("a" if name in files else None, value)) for name, value in _as_form(asked.body)]}
    elif kind:
        options = {"data": _as_form(asked.body)}
    answer: requests.Response = client.request(
        route.method, path, params=_as_form(asked.query), headers=headers, allow_redirects=False, **options
    )
    return answer


def _as_bytes(value: Any) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode(errors="surrogatepass")


def _as_form(fields: dict[str, Any]) -> list[tuple[str, bytes]]:
    lists = {ascii(name)[1:-1]: value if isinstance(value, list) else [value] for name, value in fields.items()}
    return [(name, _as_bytes(value)) for name, values in lists.items() for value in values if value is not None]


def fault_in(route: Route, answer: requests.Response) -> str | None:
    status, kind = answer.status_code, answer.headers.get("content-type", "").partition(";")[0]
    if status >= 500:
        return f"status {status}"
    if not answer.request.path_url.startswith(_FOR_PROGRAMS):
        return "an error that is no page" if status >= 400 and kind != "text/html" else None
    if status == 307:  # a path that has lost its last part
        return None
    if status >= 400:
        error = answer.json().get("error", {}) if kind == "application/json" else {}
        if set(error) != {"status", "code", "message"} or error["status"] != status or not error["message"]:
            return "an error of another shape"
    case = route.Case(path_parameters={each.name: "any" for each in route.path_parameters})
    try:
        case.validate_response(answer, checks=[content_type_conformance, response_schema_conformance])
    except FailureGroup as failures:
        return str(failures.exceptions[0].title)
    return None


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    succeeded: set[str] = field(default_factory=set)
    faults: dict[str, str] = field(default_factory=dict)
    """The shortest request for each route and fault. The atlas changes, so a case cannot be shrunk by trying again."""

    def add(self, route: Route, answer: requests.Response) -> None:
        self.statuses[f"{answer.status_code // 100}xx"] += 1
        if answer.ok:
            self.succeeded.add(route.label)
        if fault := fault_in(route, answer):
            key, sent = f"{route.label}: {fault}", f"{answer.request.path_url} {answer.request.body or ''!s}"
            self.faults[key] = min(sent, self.faults.get(key, sent), key=len)


def generated(route: Route, mode: GenerationMode, number: int, seed: int) -> list[schemathesis.Case]:
    cases: list[schemathesis.Case] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(max_examples=number, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @hypothesis.given(route.as_strategy(generation_mode=mode))
    def generate(case: schemathesis.Case) -> None:
        cases.append(case)

    with suppress(Unsatisfiable, SkipTest):  # a route that takes any text has no wrong request
        generate()
    return cases


def drive(route: Route, url: str, mixer: Mixer, tally: Tally, number: int, seed: int) -> None:
    cases = [case for mode in GenerationMode for case in generated(route, mode, number, seed)]
    for asked in (*map(mixer.mixed, cases), *mixer.swept(route, 8 * number)):
        with Client(url) as client:  # a new connection, since the server closes one after a fault
            tally.add(route, send(client, route, asked, through_a_proxy() if mixer.chance.random() < 0.05 else {}))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=25, help="for each route: right ones, wrong ones, and 8 times odd")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="routes that hold this text")
    parser.add_argument("--database-url", help="an empty PostgreSQL database, which is left spoilt")
    parser.add_argument("--elasticsearch-url", help="a server on which to make the index `fuzz`")
    asked = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("UMLATLAS_")]:  # they could lead to a real atlas
        del os.environ[name]
    os.environ["UMLATLAS_DATABASE_URL"] = asked.database_url or ""
    os.environ["UMLATLAS_ELASTICSEARCH_URL"] = asked.elasticsearch_url or ""
    os.environ["UMLATLAS_ELASTICSEARCH_INDEX"] = "fuzz"
    tally = Tally()
    with TemporaryDirectory(prefix="umlatlas-fuzz-") as folder, chdir(folder):
        with Atlas("atlas", workers=1) as atlas:
            atlas.crawl(EXAMPLES)
            mixer = Mixer(real_values(atlas), random.Random(asked.seed))
        with serving("atlas", UMLATLAS_WORKERS="1", UMLATLAS_WEB_TOKEN=TOKEN) as url, Client(url) as client:
            schema = schemathesis.openapi.from_dict(with_the_pages(client.get("/openapi.json").json()))
            routes = [each.ok() for each in schema.get_all_operations() if asked.only in each.ok().label]
            for route in sorted(routes, key=lambda each: (each.label in _REMOVING, each.method == "delete")):
                drive(route, url, mixer, tally, asked.cases, asked.seed)
            for fault, sent in tally.faults.items():
                print(f"{fault}\n    {sent[:600]!a}")
            print(
                f"{tally.statuses.total():,} requests to {len(routes)} routes: {dict(sorted(tally.statuses.items()))}"
            )
            print(f"Always refused: {', '.join(sorted({each.label for each in routes} - tally.succeeded)) or 'none'}")
        checked = cli("check", "--data", "atlas")
    print(f"Faults: {len(tally.faults)}. Afterwards `check` says: {checked.out}{checked.err}".strip())
    return int(bool(tally.faults or checked.status))


if __name__ == "__main__":
    sys.exit(main())
