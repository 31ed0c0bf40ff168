"""What servers and repositories send."""

import gzip
import json
import subprocess
import zlib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from fuzz.target import Target, in_examples, in_tests, of_text
from tests.servers import git
from tests.support import ROOT, write_files
from umlatlas.crawler import pack
from umlatlas.crawler.lfs import pointer_in
from umlatlas.crawler.licences import Licences, is_licence_file
from umlatlas.crawler.markdown import Captions
from umlatlas.crawler.page import read_page
from umlatlas.crawler.scope import Scope, may_be_a_page
from umlatlas.crawler.sitemap import read_sitemap
from umlatlas.imaging.formats import git_object_id

_SITE = "https://example.org/docs/"
_BASE = b"Order Item Customer " * 20
_PAGE = """<title>Shop</title><base href="/docs/"><meta name="robots" content="all"><h2><a href="b.html#x">B</a></h2>
<figure><picture><source srcset="a.png 1x, b.png 2x"><img src="c.png" alt="c"></picture><figcaption>Orders</figcaption>
</figure><p><span><img data-src="d.png" src="data:,"></span></p><p><em>Figure 2</em></p><a href="e.pdf">Design</a>
<object data="http://[::1]:80/f.svg" type="image/svg+xml"></object>"""
_MARKDOWN = '# Shop\n![Orders][a] *Figure 1*\n\n> - [![b](b.png)](c.svg) <img src="d.png"> `e`\n\n[a]: /a.png "Title"\n'
_SITEMAP = f"""<urlset xmlns="s" xmlns:i="i"><url><loc>{_SITE}a</loc><i:image><i:loc>{_SITE}a.png</i:loc>
<i:title>Orders</i:title></i:image></url><sitemap><loc>{_SITE}more.xml</loc></sitemap></urlset>"""


def _answer(packed: bytes) -> bytes:
    pieces = (packed[at : at + 1000] for at in range(0, len(packed), 1000))
    return b"000dpackfile\n" + b"".join(b"%04x\1%b" % (len(piece) + 5, piece) for piece in pieces) + b"0000"


def _repository() -> Path:
    git(".", "init", "--quiet", "--template=")
    write_files(Path(), {"a.txt": _BASE + b"1", "docs/b.txt": _BASE + b"2", "docs/deep/c.txt": "c"})
    git(".", "add", "--all")
    git(".", "-c", "maintenance.auto=false", "commit", "--quiet", "--message=Add files")
    return Path()


def _packs() -> list[bytes]:
    command = ["git", "pack-objects", "--stdout", "--revs", "--quiet"]
    return [_answer(subprocess.check_output(command, input=b"HEAD\n", cwd=_repository()))]


def _trees() -> list[bytes]:
    return [subprocess.check_output(["git", "cat-file", "tree", "HEAD:docs"], cwd=_repository())]


def _read_answer(data: bytes) -> None:
    with suppress(pack.Unparsable):
        pack.objects_in(data)


def _read_delta(delta: bytes) -> None:
    """Inside a sound pack, since few changes to compressed bytes get past zlib."""

    def entry(kind: int, data: bytes, base: bytes = b"") -> bytes:
        size = len(data)
        header = [128 | kind << 4 | size & 15, 128 | size >> 4 & 127, 128 | size >> 11 & 127, size >> 18]
        return bytes(header) + base + zlib.compress(data)

    entries = entry(3, _BASE) + entry(7, delta, bytes.fromhex(git_object_id(_BASE)))
    _read_answer(_answer(b"PACK\0\0\0\2\0\0\0\2" + entries))


def _read_tree(tree: bytes) -> None:
    """A folder with an id of zeros is the tree itself."""
    with suppress(pack.Unparsable):
        pack.files_of("commit", {"commit": b"tree " + b"0" * 40, "0" * 40: tree})


def _read_page(html: str) -> None:
    page = read_page(html, _SITE)
    json.dumps(asdict(page))
    for url in page.links[:20]:
        _ = may_be_a_page(url) and url in Scope(_SITE, _SITE)


def _read_sitemap(data: bytes) -> None:
    for url in list(sitemap.pages)[:20] if (sitemap := read_sitemap(data)) else ():
        _ = may_be_a_page(url) and url in Scope(_SITE, _SITE)


def _read_licence(data: bytes) -> None:
    is_licence_file(path := data[:2000].decode(errors="replace"))
    (licences := Licences()).read(path, data)
    licences.of(path)


_POINTER = f"version https://git-lfs.github.com/spec/v1\next-0-a sha256:0 \noid sha256:{'0' * 64}\nsize 12\n"

TARGETS = {
    "git-pack": Target(_read_answer, _packs),
    "git-delta": Target(_read_delta, lambda: [b"\x90\3\x0b\x91\6\4\3new\x90\4"]),
    "git-tree": Target(_read_tree, _trees),
    "lfs": Target(pointer_in, lambda: [_POINTER]),
    "markdown": Target(lambda data: Captions().read("docs/a.md", data), lambda: [_MARKDOWN, *in_examples("*.md")]),
    "page": Target(of_text(_read_page), lambda: [_PAGE, *in_tests("crawler/test_web.py", holding="<")]),
    "sitemap": Target(_read_sitemap, lambda: [_SITEMAP, gzip.compress(_SITEMAP.encode())]),
    "licence": Target(_read_licence, lambda: [(ROOT / "LICENSE").read_bytes(), *in_tests("crawler/test_licences.py")]),
}
