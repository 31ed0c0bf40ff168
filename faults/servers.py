"""A site, a git host or GitHub that stalls, trickles, cuts or loops. Their time limits are the real ones."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from faults import inputs
from faults.case import Case, expect, once
from faults.commands import expect_no_orphans
from faults.jobs import Job
from faults.state import State

Answer = tuple[int, dict[str, Any], bytes]
Misdeed = Callable[[BaseHTTPRequestHandler, Answer, threading.Event], Answer]
"""Given a request, its right answer, and an event that is set when the server is to mend its ways."""


def _stalls(request: BaseHTTPRequestHandler, answer: Answer, mended: threading.Event) -> Answer:
    mended.wait()
    raise ConnectionError


def _trickles(request: BaseHTTPRequestHandler, answer: Answer, mended: threading.Event) -> Answer:
    _send_head(request, answer, 10**6)
    while not mended.wait(1):
        request.wfile.write(b"1")
    raise ConnectionError


def _cuts(request: BaseHTTPRequestHandler, answer: Answer, mended: threading.Event) -> Answer:
    _send_head(request, answer, len(body := answer[2]))
    request.wfile.write(body[: len(body) // 2])
    raise ConnectionError


def _loops(request: BaseHTTPRequestHandler, answer: Answer, mended: threading.Event) -> Answer:
    return 302, {"Location": request.path}, b""


def _repeats_a_page(request: BaseHTTPRequestHandler, answer: Answer, mended: threading.Event) -> Answer:
    return answer[0], answer[1] | {"link": f'<http://{request.headers["Host"]}{request.path}>; rel="next"'}, answer[2]


def _talks_nonsense(request: BaseHTTPRequestHandler, answer: Answer, mended: threading.Event) -> Answer:
    return 200, {"Content-Type": "application/json"}, b'{"status": "up"}'


def _send_head(request: BaseHTTPRequestHandler, answer: Answer, length: int) -> None:
    request.send_response(answer[0])
    for name, value in (answer[1] | {"Content-Length": length}).items():
        request.send_header(name, str(value))
    request.end_headers()


_CAUSES: dict[Misdeed, str] = {
    _stalls: "in time|too slow",
    _trickles: "in time|too slow",
    _cuts: "cut short|cut off",
    _loops: "redirect",
    _repeats_a_page: "same page",
    _talks_nonsense: "not what",
}
_USUAL = _stalls, _trickles, _cuts, _loops


@dataclass(frozen=True)
class _Target:
    server: str
    name: str
    path: str
    """A pattern for the requests that go wrong."""
    source: str = "{url}"
    status: int = 1
    misdeeds: tuple[Misdeed, ...] = _USUAL


_TARGETS = (
    _Target("a site", "the first page", "^/$"),
    _Target("a site", "a later page", "more.html", misdeeds=(_stalls, _trickles, _cuts)),
    _Target("a site", "a picture", "a.png", status=0),
    _Target("a git host", "the fetch", "/git-upload-pack", "git+{url}/plain", misdeeds=(_stalls, _trickles, _cuts)),
    _Target("a git host", "the first request", "info/refs", "git+{url}/plain", misdeeds=(_cuts, _loops)),
    _Target("GitHub", "git", "git-upload-pack", "ada/shop"),
    _Target("GitHub", "a list", "/api/", "user:ada", misdeeds=(*_USUAL, _repeats_a_page, _talks_nonsense)),
    _Target("GitHub", "a search", "/api/", "search:shop", misdeeds=(_talks_nonsense,)),
    _Target("GitHub", "metadata", "/api/", "ada/shop", status=0, misdeeds=(_stalls, _cuts, _talks_nonsense)),
)


def cases(folder: Path, ending: ExitStack) -> Iterator[Case]:
    undisturbed: dict[str, Callable[[], State]] = {}
    for number, target in enumerate(_TARGETS):
        wanted = undisturbed.setdefault(target.source, once(partial(_undisturbed, target, folder / str(number))))
        for misdeed in target.misdeeds:
            name = f"{target.name} {misdeed.__name__.replace('_', ' ').strip()}"
            yield Case(f"{target.server} misbehaves", name, partial(_crawl, target, misdeed, wanted), "patience")
    yield Case("a git host misbehaves", "stalls, and the crawl is killed", _kill_while_git_waits)


def _serve(target: _Target, folder: Path, ending: ExitStack) -> tuple[Any, Job]:
    settings: dict[str, str] = {}
    if target.server == "GitHub":
        server, settings = inputs.github(folder, ending)
    else:
        server = inputs.site(ending) if target.server == "a site" else inputs.git_host(folder, ending)
    return server, Job(inputs.crawl_of(target.source.format(url=server.url)), settings=settings)


def _undisturbed(target: _Target, folder: Path) -> State:
    folder.mkdir()
    with ExitStack() as ending:
        return _serve(target, folder, ending)[1].undisturbed(folder / "work")


def _spoil(server: Any, path: str, misdeed: Misdeed, ending: ExitStack) -> tuple[threading.Event, threading.Event]:
    """Returns one event that shows that it has misbehaved, and one that makes it stop."""
    answer, met, mended = server.answer, threading.Event(), threading.Event()

    def spoilt(request: BaseHTTPRequestHandler) -> Answer:
        right: Answer = answer(request)
        if mended.is_set() or not re.search(path, request.path):
            return right
        met.set()
        return misdeed(request, right, mended)

    server.answer = spoilt
    ending.callback(mended.set)
    return met, mended


def _crawl(target: _Target, misdeed: Misdeed, wanted: Callable[[], State], folder: Path) -> None:
    with ExitStack() as ending:
        server, job = _serve(target, folder, ending)
        met, mended = _spoil(server, target.path, misdeed, ending)
        job.prepare(work := folder / "work")
        with job.start(work) as command:
            command.ended()
            expect(met.is_set(), f"the crawl did not ask the stand-in at {server.url}: {command.said}")
            command.complains(_CAUSES[misdeed], target.status)
        mended.set()
        job.expect_recovery(work, wanted())


def _kill_while_git_waits(folder: Path) -> None:
    with ExitStack() as ending:
        server, job = _serve(_Target("a git host", "", "", "git+{url}/plain"), folder, ending)
        met, _ = _spoil(server, "git-upload-pack", _stalls, ending)
        job.prepare(work := folder / "work")
        with job.start(work) as command:
            expect(command.until(met.is_set), f"the crawl did not ask the stand-in at {server.url}")
        expect_no_orphans(work)
