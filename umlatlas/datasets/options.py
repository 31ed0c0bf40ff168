"""What an export is asked for: as people give it, and checked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from umlatlas.errors import UsageError
from umlatlas.indexer.filters import Filters

FORMATS = ("imagefolder", "parquet", "webdataset", "manifest")
SPLITS = ("train", "validation", "test")
_USUAL_SHARES = (80.0, 10.0, 10.0)
_UNTITLED = "uml-diagrams"
_LONGEST_TITLE, _LONGEST_FILE_NAME = 200, 60
_SIDES = range(16, 8193)


class ExportOptions(Filters, total=False):
    format: str
    collection: str | None
    max_per_repository: int | None
    max_per_type: int | None
    limit: int | None
    balance: bool
    split: str | Sequence[float] | None
    seed: int | None
    resize: int | None
    flatten: bool
    models: bool
    private: bool
    name: str | None
    author: str | Iterable[str] | None
    url: str | None


@dataclass(frozen=True)
class Recipe:
    """The options that are not filters of a search."""

    format: str = "imagefolder"
    collection: str | None = None
    max_per_repository: int | None = None
    max_per_type: int | None = None
    limit: int | None = None
    balance: bool = False
    split: str | None = None
    seed: int | None = None
    resize: int | None = None
    flatten: bool = False
    models: bool = False
    private: bool = False
    name: str | None = None
    author: tuple[str, ...] = ()
    url: str | None = None

    @property
    def shares(self) -> dict[str, float]:
        """Of each split that is wanted."""
        parts = _parts(self.split)
        return {name: part / sum(parts) for name, part in zip(SPLITS, parts, strict=True) if part}

    @property
    def title(self) -> str:
        return self.name or self.collection or _UNTITLED

    @property
    def file_name(self) -> str:
        return " ".join(re.findall(r"\w[\w.-]*", self.title))[:_LONGEST_FILE_NAME].rstrip(" .") or _UNTITLED

    def as_options(self) -> dict[str, Any]:
        return asdict(self) | {"author": list(self.author)}


def recipe_and_filters(options: ExportOptions) -> tuple[Recipe, Any]:
    names = {each.name for each in fields(Recipe)}
    own: dict[str, Any] = {name: value for name, value in options.items() if name in names and value is not None}
    if not isinstance(split := own.get("split", ""), str):
        own["split"] = "/".join(f"{part:g}" for part in split)
    authors = [own["author"]] if isinstance(own.get("author"), str) else own.get("author", ())
    own |= {"author": tuple(" ".join(each.split()) for each in authors if each.strip())}
    own |= {
        "format": str(own.get("format", FORMATS[0])),
        "name": " ".join(own.get("name", "").split()) or None,
    }
    _check(recipe := Recipe(**own))
    return recipe, {name: value for name, value in options.items() if name not in names}


def _check(recipe: Recipe) -> None:
    _parts(recipe.split)
    if recipe.format not in FORMATS:
        raise UsageError(f"The formats are {', '.join(FORMATS)}; not {recipe.format}.")
    if any(cap is not None and cap < 1 for cap in (recipe.max_per_repository, recipe.max_per_type, recipe.limit)):
        raise UsageError("A cap or a limit is at least 1.")
    if recipe.resize is not None and recipe.resize not in _SIDES:
        raise UsageError(f"Resize takes the longer side, from {_SIDES[0]} to {_SIDES[-1]:,} pixels.")
    if recipe.format == "manifest" and (recipe.resize or recipe.flatten):
        raise UsageError("A manifest has no pixels to resize or flatten. Choose another format.")
    if recipe.url and not re.fullmatch(r"https?://\S+", recipe.url):
        raise UsageError(f"Give the http or https address where the data set will be published, not {recipe.url!r}.")
    if len(recipe.title) > _LONGEST_TITLE:
        raise UsageError(f"A title has up to {_LONGEST_TITLE} characters.")
    if not all(text.isprintable() for text in (recipe.title, *recipe.author, recipe.url or "")):
        raise UsageError("A title, author or address holds a character that cannot be printed. Take it out.")


def _parts(typed: str | None) -> tuple[float, ...]:
    """Two numbers are train and test."""
    if typed is None:
        return _USUAL_SHARES
    words = re.split(r"[\s/,:]+", "100" if typed.lower() == "none" else typed.replace("%", "").strip())
    if len(words) <= len(SPLITS) and all(re.fullmatch(r"\d*\.?\d+", word, re.ASCII) for word in words):
        train, *rest = map(float, words)
        if any(abs(train + sum(rest) - whole) < whole / 60 for whole in (1, 100)):
            return (train, *[0.0] * (2 - len(rest)), *rest)
    raise UsageError(f"A split is shares that add up to 100, such as 80/10/10 or 90/10, or none; not {typed!r}.")
