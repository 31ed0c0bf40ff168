"""An atlas of made-up diagrams and one real one, and the states in which rows need it."""

import json
import random
import shutil
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import quote

import sqlalchemy as sa

from benchmarks.interfaces.inputs import Inputs, files_in
from benchmarks.made_up import TYPES, made_up_queries
from benchmarks.search_speed import id_of, make_catalog
from umlatlas import Atlas, layout
from umlatlas.catalog import tables
from umlatlas.catalog.fingerprints import Fingerprint, aspect_of, fingerprint_row
from umlatlas.notation.json_form import as_json
from umlatlas.web import model_form

_MINIATURE_BYTES = 2000


class AnAtlas(Inputs):
    def described(self) -> str:
        return (
            f"{self.diagrams:,} made-up diagrams, with files of a few bytes. Two raters have labelled a sample of "
            f"{self.sample_size:,}. A sheet or a batch has {self.batch_size:,} labels. Pictures and models are those "
            f"of the {self.sized('smallest', 'largest')} of 10 real class diagrams"
        )

    def prepare(self) -> object:
        return self.made_up, self.picture

    def __enter__(self) -> Self:
        super().__enter__()
        self.start_from(self.made_up)
        self.atlas.crawl(self.picture)
        self.id = self.atlas.search(source=str(self.picture)).hits[0].id
        self.model = self.atlas.models.read(self.id).model
        self.atlas.collections.save("classes", type="class")
        self.atlas.schedules.add("nightly", "0 3 * * *", self.picture)
        self.dice, self.victims = random.Random(self.setup.seed), iter(range(self.diagrams - 1, 0, -1))
        self.batch_ids = [id_of(each) for each in self.dice.sample(range(self.diagrams // 2), self.batch_size)]
        return self

    diagrams = property(lambda self: self.sized(100, self.setup.diagrams))
    made_up = property(lambda self: self.prepared(f"made-up-{self.diagrams}", self._make))
    sample_size = property(lambda self: self.sized(20, 2000))
    batch_size = property(lambda self: self.sized(10, 1000))

    def _make(self, folder: Path) -> None:
        with Atlas(folder) as atlas:
            make_catalog(atlas, self.diagrams)
            with atlas.catalog.writing() as connection:
                connection.execute(sa.update(tables.groups).values(refuted=False))
                shapes = connection.execute(sa.select(*tables.images.c["id", "width", "height"])).all()
                connection.execute(sa.insert(tables.fingerprints), [_fingerprint(*each) for each in shapes])
            for number in range(self.diagrams):
                (file := Path(atlas.catalog.files.path(id_of(number), "png"))).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(b"%d" % number)
            atlas.review.sample("rated", self.sample_size)
            dice, ids = random.Random(0), [row[:64] for row in atlas.review.sheet("rated", blank=True).split()[1:]]
            for rater in ("ada", "bob"):
                votes = {each: dice.choice(TYPES) if dice.random() < 0.05 else atlas.show(each).type for each in ids}
                atlas.review.label(votes, rater, vote=True)
            atlas.reindex()

    @cached_property
    def picture(self) -> Path:
        def with_models(file: Path) -> None:
            with Atlas(self.scratch / "none") as atlas:
                pictures = files_in(self.labelled(10, "class"))
                kept = [each.path for each in atlas.classify(*pictures) if getattr(each, "type", "") == "class"]
                sizes = {each.path: len(repr(each.model)) for each in atlas.extract(*kept) if getattr(each, "model", 0)}
            file.write_text(json.dumps([Path(each).name for each in sorted(sizes, key=sizes.get)]))

        names = json.loads(self.prepared(f"seed-{self.setup.seed}-by-size.json", with_models).read_text())
        return self.labelled(10, "class") / "class" / names[self.sized(0, -1)]

    @cached_property
    def words(self) -> str:
        texts = (query["text"] for query in made_up_queries(200) if len(query["text"].split()) == 2)
        return self.dice.choice([text for text in texts if text.replace(" ", "").isalpha() and text.islower()])

    quoted = property(lambda self: quote(self.words))
    other = property(lambda self: id_of(self.turn % (self.diagrams // 2)))
    batch = property(lambda self: dict.fromkeys(self.batch_ids, "class"))
    owner = property(lambda self: self.atlas.show(id_of(0)).sightings[0].source.split("/")[-2])
    model_json = property(lambda self: as_json(self.model))

    @cached_property
    def model_file(self) -> Path:
        (file := self.scratch / "model.json").write_text(json.dumps(self.model_json))
        return file

    @property
    def model_form(self) -> dict[str, str]:
        rows = model_form.rows_of(self.model, model_form.TABLES["class"])
        cells = ((f"{key}-{at}", row) for key, filled in rows.items() for at, row in enumerate(filled))
        fields = {f"{place}-{name}": value for place, row in cells for name, value in row.items()}
        return fields | {"basis": json.dumps(self.model_json)}

    def settle(self) -> None:
        self.atlas.search(limit=0)  # which takes their labels into the index

    def write_sheet(self) -> None:
        self.take_back_labels()
        self.out.write_text("".join(["id,label,rater\n", *(f"{each},class,{self.name}\n" for each in self.batch_ids)]))

    def take_back_labels(self) -> None:
        """Takes back what earlier turns gave, so that each finds as many labels."""
        with self.atlas.catalog.reading() as connection:
            added = sa.select(tables.labels.c.batch).where(tables.labels.c.rater.not_in(("ada", "bob"))).distinct()
            batches = connection.scalars(added).all()
        for batch in batches:
            self.atlas.review.undo(batch)

    def label_batch(self) -> None:
        self.latest = self.atlas.review.label(self.batch).batch

    def forget_drawn(self) -> None:
        shutil.rmtree(self.data / layout.COPIES, ignore_errors=True)

    def forget_model(self) -> None:
        with self.atlas.catalog.writing() as connection:
            connection.execute(sa.delete(tables.models).where(tables.models.c.image_id == self.id))

    def uncorrected(self) -> None:
        if self.atlas.models.get(self.id).correction:
            self.atlas.models.withdraw(self.id)

    def corrected(self) -> None:
        self.uncorrected()
        self.atlas.models.correct(self.id, self.model)

    def save_collection(self) -> None:
        self.atlas.collections.save(self.name, type="class")

    def choose_victim(self) -> None:
        self.victim = id_of(next(self.victims))
        self.victims_source = self.atlas.show(self.victim).sightings[0].source

    def bar_a_site(self) -> None:
        self.atlas.remove(f"https://{self.name}.example")


def _fingerprint(image_id: str, width: int, height: int) -> dict:
    return fingerprint_row(
        image_id, Fingerprint(int(image_id[:16], 16), aspect_of(width, height), bytes(_MINIATURE_BYTES))
    )
