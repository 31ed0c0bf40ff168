"""Files that point outside themselves, and paths that lead out of an atlas or an export."""

import base64
import csv
import ctypes
import html
import os
import select
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from faults import inputs
from faults.case import Case, Skipped, expect
from faults.commands import Command
from faults.oversized import office_file, one_page, stream
from tests.documents import pptx_with, rezipped
from tests.imaging.test_svg import svg
from tests.servers import Site, git
from tests.support import CLASSES, SEQUENCE, csv_rows, write_files

_IN_OPEN = 0x20
_EVERYTHING = ("--private", "--split", "none")
_INCLUDE = '<i:include xmlns:i="http://www.w3.org/2001/XInclude" parse="text" href="{}"/>'


def cases() -> Iterator[Case]:
    for kind, make in {"SVG": _svgs, "PDF": _pdfs, "Office": _office_files}.items():
        yield Case("a file that points at a local file or a server", kind, partial(_stays_inside, make))
    for kind, source in {"repository": _repository, "archive": _archive, "manifest": _manifest}.items():
        yield Case("paths that lead outside", kind, partial(_writes_inside, source))


def _run(folder: Path, *arguments: str) -> tuple[int, str]:
    with Command(folder, arguments, {}) as command:
        return command.ended(), command.said


def _stays_inside(make: Callable[[str], dict[str, bytes]], folder: Path) -> None:
    canary = write_files(folder, {"canary": CLASSES}) / "canary"
    with closing(Site({"/canary": CLASSES})) as listener, _watched(canary) as was_opened:
        for number, place in enumerate(("canary", str(canary), canary.as_uri(), f"{listener.url}/canary")):
            write_files(folder / "files", {f"{number}-{name}": data for name, data in make(place).items()})
        status, said = _run(folder, *inputs.crawl_of("files"))
        expect(not status, f"the crawl failed: {said}")
        if drawings := list(map(str, folder.glob("files/*.svg"))):
            _run(folder, "extract", *drawings, "--to", "text", "--as", "class")
        expect(not listener.hits, "it reached the server")
        expect(not was_opened(), "it opened the file")
        canary.read_bytes()
        expect(was_opened(), "the watch on the file does not work")


@contextmanager
def _watched(file: Path) -> Iterator[Callable[[], bool]]:
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "inotify_init") or (watch := libc.inotify_init()) < 0:
        raise Skipped("there is no inotify")
    try:
        libc.inotify_add_watch(watch, bytes(file), _IN_OPEN)
        yield lambda: bool(select.select([watch], [], [], 0)[0])
    finally:
        os.close(watch)


def _with_entity(root: str, place: str) -> str:
    return f'<!DOCTYPE {root} SYSTEM "{place}" [<!ENTITY x SYSTEM "{place}"><!ENTITY % y SYSTEM "{place}">%y;]>'


def _svgs(place: str) -> dict[str, bytes]:
    body = f"""<style>@import url("{place}"); @font-face{{font-family:a;src:url("{place}")}}</style>
        <filter id="f"><feImage href="{place}"/></filter><rect width="9" height="9" filter="url(#f)"/>
        <image width="99" height="99" xlink:href="{place}"/><use href="{place}#a"/><script href="{place}"/>
        <rect width="9" height="9" fill="url({place}#a)"/><text y="50">Order{_INCLUDE.format(place)}</text>
        <foreignObject><img xmlns="http://www.w3.org/1999/xhtml" src="{place}"/></foreignObject>"""
    references = svg(body, prolog=f'<?xml-stylesheet type="text/css" href="{place}"?>')
    entity = svg("<text>&x;</text>", prolog=_with_entity("svg", place))
    inner = (f"data:image/svg+xml;base64,{base64.b64encode(each).decode()}" for each in (references, entity))
    source = html.escape(f'<mxfile/>{_with_entity("mxfile", place)}<mxCell value="&x;"/>')
    nested = svg("".join(f'<image width="99" height="99" href="{each}"/>' for each in inner), f'content="{source}"')
    return {"references.svg": references, "entity.svg": entity, "nested.svg": nested}


def _pdfs(place: str) -> dict[str, bytes]:
    name = place.encode()
    file = b"<</Type/Filespec%b/F(%b)>>" % (b"/FS/URL" * (b"://" in name), name)
    image = stream(b"", b"/Subtype/Image/Width 99/Height 99/ColorSpace/DeviceGray/BitsPerComponent 8/F%b" % file)
    form = stream(b"/X Do", b"/Subtype/Form/BBox[0 0 1 1]/Ref<</F%b/Page 0>>" % file)
    script = b"<</S/JavaScript/JS(this.importDataObject\\('a','%b'\\);app.launchURL\\('%b'\\))>>" % (name, name)
    actions = b"/AA<</O<</S/Launch/F%b/Next[<</S/URI/URI(%b)>><</S/GoToR/F%b/D[0/Fit]>>]>>>>" % (file, name, file)
    page = partial(one_page, stream(b"400 0 0 400 99 99 cm /X Do"), keys=actions, catalog=b"/OpenAction" + script)
    return {"image.pdf": page(image), "form.pdf": page(form)}


def _office_files(place: str) -> dict[str, bytes]:
    external = f'<a><Relationship Id="0" Target="{place}" TargetMode="External"/></a>'
    entity = f"{_with_entity('document', place)}<document><p><t>&x;</t></p></document>"
    shown = office_file({place: b""}, _INCLUDE.format(place).encode())
    slide = "ppt/slides/_rels/slide1.xml.rels"
    return {
        "linked.docx": rezipped(shown, {"_rels/a.xml.rels": external}),
        "named.docx": rezipped(shown, {place: None}),
        "entity.docx": rezipped(shown, {"a.xml": entity}),
        "linked.pptx": rezipped(pptx_with([[CLASSES]]), {slide: external.replace('"0"', '"rId2"')}),
    }


def _writes_inside(source: Callable[[Path, list[str]], Sequence[str]], folder: Path) -> None:
    """The commands work so deep in the case's folder that no path below leads out of it."""
    (work := folder.joinpath(*"abcdefgh")).mkdir(parents=True)
    paths = [
        f"{start}out.png" for start in ("../../../", "..\\..\\", f"{folder}/", ".git/hooks/", "a" * 300, "a/" * 900)
    ]
    arguments = source(work, paths)

    def outside() -> dict[Path, int]:
        entries = (each for each in folder.rglob("*") if not each.is_relative_to(work / "atlas"))
        return {each: each.lstat().st_mtime_ns for each in entries if work / "export" not in (each, *each.parents)}

    before = outside()
    status, said = _run(work, *inputs.crawl_of(*arguments))
    expect(not status, f"the crawl failed: {said}")
    status, said = _run(work, "export", "export", *_EVERYTHING)
    expect(not status and any(work.glob("export/**/*.png")), f"nothing was exported: {said}")
    expect(not (changed := {path for path, _ in outside().items() ^ before.items()} - {work}), f"it wrote {changed}")
    expect(not any(each.is_symlink() for each in work.rglob("*")), "it made a link")


def _repository(work: Path, paths: list[str]) -> list[str]:
    """git itself makes no such tree, so it is written byte by byte."""
    git(work, "init", "--quiet", "--bare", "--template=", "--initial-branch=main", "source.git")

    def stored(kind: str, data: bytes) -> bytes:
        command = ["git", "hash-object", "--literally", "-w", "-t", kind, "--stdin"]
        return bytes.fromhex(subprocess.check_output(command, input=data, cwd=work / "source.git").decode())

    picture, link = stored("blob", CLASSES), stored("blob", bytes(work.parent))
    inner = stored("tree", b"100644 out.png\0" + picture)
    entries = [b"100644 %b\0%b" % (path.encode(), picture) for path in paths]
    entries += [b"120000 link\0" + link, b"120000 link.png\0" + link]
    entries += [b"40000 %b\0%b" % (name, inner) for name in (b"..", b".git", b"link")]
    commit = git(work / "source.git", "commit-tree", "-m", "Add paths", stored("tree", b"".join(entries)).hex())
    git(work / "source.git", "update-ref", "refs/heads/main", commit)
    return [(work / "source.git").as_uri()]


def _archive(work: Path, paths: list[str]) -> list[str]:
    pictures = {path: SEQUENCE + path.encode() for path in paths}
    write_files(work, {"source.docx": office_file(pictures | {"plain.png": CLASSES})})
    return ["source.docx"]


def _manifest(work: Path, paths: list[str]) -> list[str]:
    """Any column that could name a file is refused or left as text."""
    pictures = write_files(work / "pictures", {"a.png": CLASSES})
    _run(work, *inputs.crawl_of("pictures", "--data", "first"))
    _run(work, "export", "listed", "--format", "manifest", "--data", "first", *_EVERYTHING)
    [row] = csv_rows(work / "listed/manifest.csv")

    def listing(name: str, changes: dict[str, str]) -> list[str]:
        with (work / name).open("w") as file:
            csv.writer(file).writerows([row, (row | changes).values()])
        return [str(pictures), "--from", name]

    for column in ("sha256", "label", "split", "family", "format"):
        status, said = _run(work, *inputs.crawl_of(*listing("bad.csv", {column: paths[0]})))
        expect(status == 2, f"a path was taken as the {column}: {said}")
    return listing(
        "list.csv", dict(zip(("path", "owner", "source", "licence", "model", "page_url"), paths, strict=True))
    )
