"""Jobs that decode real pictures. Whatever is fetched comes from stand-ins on 127.0.0.1."""

import hashlib
from contextlib import closing
from functools import cached_property
from pathlib import Path

import sqlalchemy as sa

from benchmarks.interfaces.inputs import Inputs, files_in
from benchmarks.interfaces.rows import Row, Table
from tests.servers import Site
from umlatlas import Atlas, learning
from umlatlas.catalog import tables

_IN_ONE_PLACE = 10


class Pictures(Inputs):
    number = property(lambda self: self.sized(10, 200))
    classes = property(lambda self: self.sized(1, 10))
    folder = property(lambda self: self.labelled(self.number))
    few = property(lambda self: self.labelled(self.classes, "class"))

    def described(self) -> str:
        megabytes = sum(file.stat().st_size for file in files_in(self.folder)) / 1e6
        return (
            f"{self.number} real pictures ({megabytes:.1f} MB), {_IN_ONE_PLACE} to a repository or page. Rows marked * "
            f"take class diagrams, {self.classes} of them"
        )

    def prepare(self) -> object:
        return self._atlas_of(self.folder, False), self._atlas_of(self.few, False), self._atlas_of(self.few, True)

    def _atlas_of(self, folder: Path, text: bool) -> Path:
        def crawl(data: Path) -> None:
            with Atlas(data) as atlas:
                atlas.crawl(folder, text=text)

        return self.prepared(f"{folder.name}-{'read' if text else 'crawled'}", crawl)

    def crawled(self) -> None:
        self.start_from(self._atlas_of(self.folder, text=False))

    def few_crawled(self) -> None:
        self.start_from(self._atlas_of(self.few, text=False))

    def few_read(self) -> None:
        self.start_from(self._atlas_of(self.few, text=True))

    def outdated(self) -> None:
        self.crawled()
        with self.atlas.catalog.writing() as connection:
            connection.execute(sa.update(tables.images).values(model="older"))

    def scheduled(self) -> None:
        self.crawled()
        self.atlas.schedules.add("nightly", "0 3 * * *", self.folder, text=False)

    def _in_places(self) -> dict[str, list[Path]]:
        files = files_in(self.folder)
        starts = range(0, len(files), _IN_ONE_PLACE)
        return {f"of-{len(files)}/part-{start}": files[start : start + _IN_ONE_PLACE] for start in starts}

    @cached_property
    def repositories(self) -> list[str]:
        for name, files in self._in_places().items():
            self.setup.github.commit(name, {file.name: file.read_bytes() for file in files})
        return list(self._in_places())

    @cached_property
    def site(self) -> str:
        routes = {"/": "".join(f'<a href="/{name}">part</a>' for name in self._in_places())}
        for name, files in self._in_places().items():
            routes[f"/{name}"] = "".join(f'<img src="/{file.name}">' for file in files)
            routes |= {f"/{file.name}": file.read_bytes() for file in files}
        return f"{self.opened.enter_context(closing(Site(routes))).url}/"

    @cached_property
    def manifest(self) -> Path:
        with Atlas(self.scratch / "publisher") as atlas:
            atlas.crawl(*self.repositories, text=False)
            atlas.export(self.scratch / "published", format="manifest", private=True)
        return self.scratch / "published/manifest.csv"

    @cached_property
    def corpus(self) -> Path:
        lines = ["repo,repo_path,blob,label\n"]
        for name, files in zip(self.repositories, self._in_places().values(), strict=True):
            for file in files:
                blob = hashlib.sha1(b"blob %d\0%b" % (file.stat().st_size, file.read_bytes())).hexdigest()
                lines.append(f"{name},{file.name},{blob},{file.parent.name}\n")
        (table := self.scratch / "corpus.csv").write_text("".join(lines))
        return table


def _afresh(needed: str):
    """With no atlas, and that input ready."""
    return lambda inputs: (getattr(inputs, needed), inputs.start_from())


_ROWS = (
    Row("classify", "classify {folder}", lambda a, i: a.classify(i.folder)),
    Row(
        "crawl a folder, no text",
        "crawl {folder} --no-text",
        lambda a, i: a.crawl(i.folder, text=False),
        before=Pictures.start_from,
    ),
    Row(
        "crawl it again, by a schedule",
        "schedule run nightly",
        lambda a, i: a.schedules.run("nightly"),
        before=Pictures.scheduled,
    ),
    Row(
        "crawl repositories, no text",
        "crawl {repositories} --no-text",
        lambda a, i: a.crawl(*i.repositories, text=False),
        before=_afresh("repositories"),
    ),
    Row(
        "crawl a site, no text or delay",
        "crawl {site} --no-text",
        lambda a, i: a.crawl(i.site, text=False),
        before=_afresh("site"),
    ),
    Row(
        "crawl a manifest of the kept, no text",
        "crawl --from {manifest} --no-text",
        lambda a, i: a.crawl(lists=[i.manifest], text=False),
        before=_afresh("manifest"),
    ),
    Row(
        "corpus",
        "corpus {out} --manifest {corpus}",
        lambda a, i: learning.corpus(i.out, i.corpus),
        before=_afresh("corpus"),
    ),
    Row("reclassify", "reclassify", lambda a, i: a.reclassify(), before=Pictures.outdated),
    Row("export", "export {out}", lambda a, i: a.export(i.out), before=Pictures.crawled),
    Row(
        "export, resized",
        "export {out} --resize 512",
        lambda a, i: a.export(i.out, resize=512),
        before=Pictures.crawled,
    ),
    Row("evaluate", "evaluate {folder}", lambda a, i: learning.evaluate(i.folder)),
    Row("read the text*", "read", lambda a, i: a.read(), before=Pictures.few_crawled),
    Row("read the models*", "read --models", lambda a, i: a.read(models=True), before=Pictures.few_read),
    Row("extract*", "extract {few}", lambda a, i: a.extract(i.few)),
)
TABLE = Table("On pictures", Pictures, _ROWS)
