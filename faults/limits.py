"""Each limit of docs/limits.md: an input just past it is refused at once, and one just inside it fits in memory.

Time is CPU time, of all of a command's processes, so that a busy machine gives the same verdicts.
"""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import httpx2
import psutil

from benchmarks.measuring import megabytes_of, serving
from faults import confinement, inputs, oversized
from faults.case import Case, expect
from faults.commands import Command
from faults.oversized import MIB
from tests.servers import Site

_MOST_SECONDS, _MOST_MEGABYTES = 2, 2000
_SECONDS_BETWEEN_SAMPLES = 0.03
_BOMB = "a small file that stands for a huge one"
_FAILURE = r'"error": "|"(failed|status)": [1-9]|Note:|Cannot read'


@dataclass(frozen=True)
class _Outcome:
    said: str
    seconds: float
    megabytes: float


_Way = Callable[[Any, Path], _Outcome]


def cases(folder: Path, ending: ExitStack) -> Iterator[Case]:
    for name, way, make, limit, message in _limits():
        yield Case("past a limit", name, partial(_refused, name, way, partial(make, limit + 1), message), "quiet")
        yield Case("just inside a limit", name, partial(_accepted, name, way, partial(make, limit)), "quiet")
    slow = "more than 20 s to draw|far more CPU time|entity amplification|out of memory"
    for kind, way, bombs in (("SVG", _classify, oversized.svg_bombs()), ("PDF", _crawl_pdf, oversized.pdf_bombs())):
        for name, data in bombs.items():
            run = partial(_refused, f"{kind} {name}", way, partial(bytes, data), slow)
            yield Case(_BOMB, f"{kind} {name}", run, "quiet")
    source = partial(oversized.png_with_source, 1024 * MIB)
    yield Case(
        _BOMB, "embedded source", partial(_accepted, "embedded source", _classify, source, is_quick=True), "quiet"
    )
    yield from confinement.cases()


def _limits() -> list[tuple[str, _Way, Callable[[int], Any], int, str]]:
    """The figures are the stated ones, and so are not imported."""
    page, sitemap = partial(_crawl_url, "/"), partial(_crawl_url, "/sitemap.xml")
    return [
        ("bytes of a file", _classify, oversized.png_of_bytes, 100 * MIB, "100 MiB"),
        ("bytes of a download", partial(_crawl_url, "/a.png"), oversized.png_of_bytes, 100 * MIB, "100 MiB"),
        ("pixels of a PNG", _classify, oversized.png_of_pixels, 200_000_000, "200 megapixels"),
        ("pixels of a JPEG", _classify, partial(oversized.photograph_of_pixels, "JPEG"), 110_000_000, "110 megapixels"),
        ("pixels of a WebP", _classify, partial(oversized.photograph_of_pixels, "WEBP"), 110_000_000, "110 megapixels"),
        ("SVG elements", _classify, oversized.svg_of_elements, 200_000, "200,000 elements"),
        ("SVG nesting", _classify, oversized.svg_of_depth, 256, "256 deep"),
        ("SVG render time", _classify, oversized.svg_of_seconds, 20, "20 s to draw"),
        ("PDF pages", _crawl_pdf, oversized.pdf_of_pages, 5000, "5,000 pages"),
        ("PDF objects", _crawl_pdf, oversized.pdf_of_objects, 300_000, "300,000 objects"),
        ("PDF pixels", _crawl_pdf, oversized.pdf_of_pixels, 200_000_000, "200 megapixels"),
        ("archive files", _crawl_docx, oversized.docx_of_files, 50_000, "50,000 files"),
        ("archive expansion", _crawl_docx, oversized.docx_of_unzipped, 1024, "1,024 MiB"),
        ("archive XML", _crawl_docx, oversized.docx_of_xml, 128, "128 MiB"),
        ("archive tags", _crawl_docx, oversized.docx_of_tags, 5000, "5,000,000 XML tags"),
        ("pictures in a document", _crawl_docx, oversized.docx_of_pictures, 5000, "5,000 pictures"),
        ("bytes of a document's pictures", _crawl_docx, oversized.docx_of_picture_bytes, 256, "256 MiB"),
        ("page bytes", page, oversized.page_of_bytes, 20 * MIB, "20 MiB"),
        ("page tags", page, lambda count: b"<html>" + b"<br>" * (count - 1), 1_000_000, "1,000,000 tags"),
        ("page links", page, lambda count: b"<html>" + b'<a href="#">A</a>' * count, 100_000, "100,000 links"),
        ("sitemap bytes", sitemap, oversized.sitemap_of_bytes, 50 * MIB, "50 MiB"),
        ("sitemap tags", sitemap, oversized.sitemap_of_tags, 3_000_000, "3,000,000 tags"),
        ("query", _search, _words, 1000, "1,000 characters"),
        ("query over HTTP", partial(_ask, _by_words), _words, 1000, "1,000 characters"),
        ("upload", partial(_ask, _by_picture), lambda steps: oversized.png_of_bytes(steps * 2**13), 1280, "10 MB"),
    ]


def _refused(name: str, way: _Way, make: Callable[[], Any], message: str, folder: Path) -> None:
    outcome = _noted(name, way(make(), folder))
    expect(re.search(message, outcome.said), f"it did not say {message!r}: {outcome.said[:1000]}")
    expect(outcome.seconds < _MOST_SECONDS, f"the refusal took {outcome.seconds:.1f} s")


def _accepted(name: str, way: _Way, make: Callable[[], Any], folder: Path, is_quick: bool = False) -> None:
    outcome = _noted(name, way(make(), folder))
    expect(not re.search(f"{_FAILURE}|at most", outcome.said), f"it was refused: {outcome.said[:1000]}")
    expect(not is_quick or outcome.seconds < _MOST_SECONDS, f"it took {outcome.seconds:.1f} s")


def _noted(name: str, outcome: _Outcome) -> _Outcome:
    sys.stderr.write(f"{'':8}{name}: {outcome.seconds:.2f} s, {outcome.megabytes:,.0f} MB\n")
    expect(outcome.megabytes < _MOST_MEGABYTES, f"it took {outcome.megabytes:,.0f} MB")
    return outcome


def _run(folder: Path, arguments: Sequence[str]) -> _Outcome:
    with Command(folder, [*arguments, "--json"], {"UMLATLAS_WORKERS": "1"}) as command:
        process, megabytes = psutil.Process(command.process.pid), 0.0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                megabytes = max(megabytes, megabytes_of(process))
            time.sleep(_SECONDS_BETWEEN_SAMPLES)
        _, command.process.returncode, used = ended
        command.ended()
        return _Outcome(command.said, used.ru_utime + used.ru_stime, megabytes)


def _classify(data: bytes, folder: Path) -> _Outcome:
    (folder / "input").write_bytes(data)
    return _run(folder, ["classify", "input"])


def _crawl(source: str, folder: Path) -> _Outcome:
    """Less the time of a crawl that finds nothing."""
    outcome = _run(folder, inputs.crawl_of(source))
    return replace(outcome, seconds=max(outcome.seconds - _empty_crawl(folder.parent), 0))


@cache
def _empty_crawl(parent: Path) -> float:
    (folder := parent / "empty").mkdir()
    return _noted("a crawl that finds nothing", _run(folder, inputs.crawl_of("."))).seconds


def _crawl_file(name: str, data: bytes, folder: Path) -> _Outcome:
    (folder / name).write_bytes(data)
    return _crawl(name, folder)


_crawl_pdf, _crawl_docx = partial(_crawl_file, "input.pdf"), partial(_crawl_file, "input.docx")


def _crawl_url(path: str, data: bytes, folder: Path) -> _Outcome:
    with closing(Site({path: (200, {"Content-Type": "text/html"}, data) if path == "/" else data})) as site:
        return _crawl(site.url + path, folder)


def _words(characters: int) -> str:
    return " ".join(f"order{number}" for number in range(characters))[:characters]


def _search(query: str, folder: Path) -> _Outcome:
    return _run(folder, ["search", query, "--data", str(inputs.small_atlas() / "atlas")])


def _by_words(url: str, query: str) -> httpx2.Response:
    return httpx2.get(url, params={"q": query}, timeout=300, trust_env=False)


def _by_picture(url: str, data: bytes) -> httpx2.Response:
    return httpx2.post(url, files={"image": data}, timeout=300, trust_env=False)


def _ask(request: Callable[[str, Any], httpx2.Response], content: Any, folder: Path) -> _Outcome:
    with serving(inputs.small_atlas() / "atlas") as (server, port):
        request(url := f"http://127.0.0.1:{port}/api/search", content[:10])
        before = sum(server.cpu_times()[:2])
        answer = request(url, content)
        said = "" if answer.is_success else f'"status": {answer.status_code} {answer.text}'
        return _Outcome(said, sum(server.cpu_times()[:2]) - before, megabytes_of(server))
