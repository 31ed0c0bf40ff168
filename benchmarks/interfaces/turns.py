"""Timing one interface on one row."""

import re
import shlex
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from statistics import median_low

from benchmarks.interfaces.inputs import Inputs
from benchmarks.interfaces.rows import Request, Row
from benchmarks.measuring import UMLATLAS, Cost, run, serving, timing

MOST_TURNS = 5


def measure(row: Row, way: str, inputs: Inputs) -> Cost:
    """The median of several turns; a slow job has one."""
    costs: list[Cost] = []
    enough = 0.3 if way == "CLI" else 0.8  # seconds; only a command has nothing to warm up
    inputs.settle()
    while len(costs) < MOST_TURNS and sum(each.seconds for each in costs) < enough:
        inputs.begin_turn()
        row.before(inputs)
        costs.append({"CLI": _command, "Python": _call}.get(way, _request)(row.ways[way], inputs))
    return Cost(median_low(each.seconds for each in costs), median_low(each.cpu for each in costs))


def _command(typed: str, inputs: Inputs) -> Cost:
    if typed == "serve":
        with timing() as cost, serving(inputs.data) as (_, port):
            inputs.client.get(f"http://127.0.0.1:{port}/api/search").raise_for_status()
        return cost
    words = [_filled(word, inputs) for word in shlex.split(typed)]
    flat = (each for word in words for each in (word if isinstance(word, list) else [word]))
    return run(*UMLATLAS, *flat, environment={"UMLATLAS_DATA": str(inputs.data)})


def _call(function, inputs: Inputs) -> Cost:
    with timing() as cost:
        if isinstance(answer := function(inputs.atlas, inputs), Iterator):
            deque(answer, 0)
    return cost


def _request(request: Request, inputs: Inputs) -> Cost:
    """The processor time is the server's."""
    (server, port), (method, path) = inputs.server, request.line.split()
    sent = inputs.client.build_request(
        method,
        f"http://127.0.0.1:{port}{_filled(path, inputs)}",
        json=_filled(request.json, inputs),
        data=_filled(request.form, inputs),
        files={name: Path(_filled(file, inputs)).read_bytes() for name, file in request.files.items()} or None,
    )
    used = _cpu_of(server)
    with timing() as cost:
        answer = inputs.client.send(sent)
    if answer.is_error:
        raise RuntimeError(f"{request.line} got {answer.status_code}: {answer.text[:2000]}")
    return Cost(cost.seconds, _cpu_of(server) - used)


def _cpu_of(server) -> float:
    return sum(sum(each.cpu_times()[:4]) for each in (server, *server.children()))


def _filled(template, inputs: Inputs):
    """A name that stands alone keeps its value's type."""
    if isinstance(template, dict):
        return {name: _filled(value, inputs) for name, value in template.items()}
    if not isinstance(template, str):
        return template
    if alone := re.fullmatch(r"\{(\w+)\}", template):
        return getattr(inputs, alone[1])
    return re.sub(r"\{(\w+)\}", lambda name: str(getattr(inputs, name[1])), template)
