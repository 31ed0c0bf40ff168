"""Labelled pictures, from a labels.csv, a folder for each label, or an atlas."""

import json
import random
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from umlatlas import layout
from umlatlas.classifier.training.recipe import Recipe
from umlatlas.errors import UsageError
from umlatlas.imaging.formats import files_under, has_image_name
from umlatlas.labels import LABELS, NOT_UML, REJECTED, label_spelling
from umlatlas.records import Diagram
from umlatlas.settings import Settings, cache_folder
from umlatlas.spreadsheet import read_table, reading

TRAIN, VALIDATION, TEST = "train", "validation", "test"
_SPLITS = {"": "", "train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
_SPLITS |= dict.fromkeys(("validation", "valid", "val", "dev"), VALIDATION)
_COLUMNS = dict.fromkeys(("file", "file_name", "filename"), "path") | {"owner": "author"}
_SET_ASIDE_ONE_IN = 6
_MOST_UNREVIEWED = 2000


@dataclass(frozen=True)
class Example:
    path: Path
    label: str
    """Empty for a picture that serves only distillation."""
    author: str
    split: str = ""


def load_examples(places: Sequence[Path], settings: Settings) -> list[Example]:
    examples: dict[Path, Example] = {}
    for example in (example for place in places for example in _examples_in(place, settings)):
        if (first := examples.setdefault(example.path, example)).label != example.label:
            raise UsageError(
                f"{example.path} is labelled both {first.label!r} and {example.label!r}. Delete one of them."
            )
    if not any(example.label for example in examples.values()):
        raise UsageError(
            f"There are no labelled pictures in {', '.join(map(str, places))}. Name a labels.csv with path and label, "
            "or a folder with a folder for each label. In an atlas, give labels with `umlatlas label` first."
        )
    return list(examples.values())


def is_atlas(place: Path, settings: Settings) -> bool:
    return (place / layout.CATALOG).is_file() or (
        settings.database_url is not None and place.resolve() == settings.data
    )


def _examples_in(place: Path, settings: Settings) -> list[Example]:
    if is_atlas(place, settings):
        return _from_atlas(settings if place.resolve() == settings.data else _local(settings, place))
    if (place / "labels.csv").is_file():
        return _from_table(place / "labels.csv")
    if (place / "manifest.csv").is_file() and (listings := sorted(place.glob("*/metadata.jsonl"))):
        return [example for listing in listings for example in _from_export(listing)]
    return _from_folders(place) if place.is_dir() else _from_table(place)


def _from_table(table: Path) -> list[Example]:
    examples = []
    for line, row in read_table(table, ("path", "label"), _COLUMNS):
        typed = row["path"].replace("\\", "/")
        spellings = (typed, unicodedata.normalize("NFC", typed), unicodedata.normalize("NFD", typed))
        if not (path := next((file.resolve() for each in spellings if (file := table.parent / each).is_file()), None)):
            raise UsageError(
                f"{table}, line {line}: there is no file {table.parent / typed}. Paths count from the table's folder."
            )
        if (split := _SPLITS.get(row.get("split", "").lower())) is None:
            raise UsageError(f"{table}, line {line}: the split must be train, validation or test, not {row['split']}.")
        author = row.get("author", "").casefold() or str(path)
        examples.append(Example(path, _label(row["label"], f"{table}, line {line}"), author, split))
    return examples


def _from_export(listing: Path) -> Iterator[Example]:
    with listing.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            try:
                row = json.loads(line)
                file, label = (listing.parent / row["file_name"]).resolve(), _label(row["label"], str(listing))
                yield Example(file, label, row["owner"] or row["family"], _SPLITS[row["split"]])
            except (ValueError, LookupError, TypeError):
                raise UsageError(
                    f"{listing}, line {number}: this is not a row as `umlatlas export` writes it. Export again."
                ) from None


def _from_folders(folder: Path) -> list[Example]:
    """LABEL/picture, or SPLIT/LABEL/picture."""
    examples = []
    for file in files_under(folder, _refuse):
        *folders, name = file.relative_to(folder).parts
        split = _SPLITS.get(folders[0].lower(), "") if len(folders) > 1 else ""
        if folders and has_image_name(name) and not any(part.startswith(".") for part in (*folders, name)):
            author = str(file.resolve().with_suffix(""))  # an SVG often lies beside its PNG
            examples.append(Example(file.resolve(), _label(folders[bool(split)], str(file)), author, split))
    return examples


def _local(settings: Settings, atlas: Path) -> Settings:
    return replace(settings, data=atlas.resolve(), database_url=None, files_url=None)


def _from_atlas(settings: Settings) -> list[Example]:
    """People's labels only. Other pictures come unlabelled, for a teacher to teach on."""
    from umlatlas.catalog.diagrams import stored_diagrams
    from umlatlas.catalog.files import as_local_file
    from umlatlas.catalog.opening import Catalog
    from umlatlas.catalog.origins import owner_of

    catalog = Catalog(settings)
    with catalog.reading() as connection:
        diagrams = list(stored_diagrams(connection, catalog.files, reviewed=True))
        diagrams += stored_diagrams(connection, catalog.files, reviewed=False, limit=_MOST_UNREVIEWED)
    catalog.close()
    examples = []
    for diagram in diagrams:
        seen = diagram.sightings[0]
        owner = owner_of(seen.source, seen.commit is not None) or diagram.id
        file = as_local_file(str(diagram.file), cache_folder("files"))
        examples.append(Example(file, _taught_as(diagram) * diagram.reviewed, owner))
    return examples


def _taught_as(diagram: Diagram) -> str:
    """A rater who only rejected a picture leaves it to the model which other kind it is."""
    if diagram.type != REJECTED:
        return diagram.type
    return max(("other_diagram", *NOT_UML), key=lambda label: diagram.probabilities.get(label, 0))


def _refuse(error: OSError) -> None:
    with reading(error.filename):
        raise error


def _label(typed: str, where: str) -> str:
    if not re.fullmatch(r"\w{0,64}", label := label_spelling(typed)):
        raise UsageError(f"{where}: a label may hold only letters, digits, spaces, - and _, unlike {typed!r}.")
    return label


def label_order(examples: Iterable[Example]) -> tuple[str, ...]:
    present = {example.label for example in examples} - {""}
    return (*(label for label in LABELS if label in present), *sorted(present - set(LABELS)))


def one_against_the_rest(examples: list[Example], label: str) -> list[Example]:
    return [each if each.label == label else replace(each, label=f"not_{label}") for each in examples]


def chosen_for(recipe: Recipe, examples: list[Example]) -> list[Example]:
    """The labels, and the number of each, that a recipe works with. Test pictures are never among them."""
    chosen = [each for each in examples if each.split != TEST and (each.label or recipe.teachers)]
    random.Random(recipe.seed).shuffle(chosen)
    if recipe.only:
        chosen = [each for each in chosen if each.label in recipe.only]
    if recipe.versus:
        chosen = one_against_the_rest(chosen, recipe.versus)
    if recipe.versus or recipe.per_label:
        stratum = (lambda each: each.label) if recipe.per_label else (lambda each: (each.label, each.split))
        sizes, taken = Counter(map(stratum, chosen)), Counter[object]()

        def has_room(each: Example) -> bool:
            taken[stratum(each)] += 1
            return taken[stratum(each)] <= (recipe.per_label or sizes[recipe.versus, each.split])

        chosen = list(filter(has_room, chosen))
    if len(label_order(chosen)) < 2 and not recipe.teachers:
        raise UsageError("Training needs pictures of at least two labels, outside the test split. Label more.")
    return chosen


def with_validation(examples: list[Example], seed: int) -> list[Example]:
    """Where the data sets none aside, whole authors are, up to a sixth of each label."""
    if any(each.split == VALIDATION for each in examples):
        return [replace(each, split=each.split or TRAIN) for each in examples]
    room = Counter(each.label for each in examples if each.label and not each.split)
    room = Counter({label: max(number // _SET_ASIDE_ONE_IN, number > 3) for label, number in room.items()})
    by_author: dict[str, Counter[str]] = {}
    for each in examples:
        by_author.setdefault(each.author, Counter())[each.label if not each.split else ""] += 1
    set_aside = set()
    for author in random.Random(seed).sample(sorted(by_author), len(by_author)):
        if by_author[author] <= room:
            room -= by_author[author]
            set_aside.add(author)
    return [replace(each, split=VALIDATION if each.author in set_aside else TRAIN) for each in examples]
