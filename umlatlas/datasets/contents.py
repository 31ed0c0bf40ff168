"""What every format has for each picture, the manifest and the attribution, and the counts for its card."""

import hashlib
from collections import Counter
from pathlib import Path

from umlatlas.datasets import manifest
from umlatlas.datasets.entries import Entry
from umlatlas.datasets.options import SPLITS, Recipe

ATTRIBUTION = "ATTRIBUTION.txt"
_PREFACE = """\
Each picture belongs to its author. A line gives its SHA-256, who published it, the licence, and a link to it.
The licence is the nearest one above the picture in its repository; its text and copyright notice are there, at the
commit in the link. Where it is unknown, assume that all rights are reserved.
"""


class Contents:
    def __init__(self, folder: Path, recipe: Recipe) -> None:
        self._manifest, self._attribution = ((folder / name).open("wb") for name in (manifest.MANIFEST, ATTRIBUTION))
        self._hash = hashlib.sha256()
        self._kinds = Counter[tuple[str, str, str, str, str, bool]]()
        self.newest = ""
        self._list(manifest.header())
        self._attribution.write(f"{_PREFACE}{changes_made(recipe)}\n\n".encode())

    def add(self, entries: list[Entry]) -> None:
        self._list(manifest.lines(entries))
        self._attribution.write("".join(map(_credit, entries)).encode())
        self._kinds.update(
            (each["split"], each["label"], each["licence"], each["labelled_by"], each["model"], not each["url"])
            for each in entries
        )
        self.newest = max([self.newest, *(each["first_seen"] for each in entries)])

    def _list(self, lines: bytes) -> None:
        self._manifest.write(lines)
        self._hash.update(lines)

    def close(self) -> None:
        with self._manifest, self._attribution:
            pass

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    @property
    def total(self) -> int:
        return self._kinds.total()

    def by(self, *columns: str) -> dict[tuple[str, ...], int]:
        """Commonest first."""
        names, counts = ("split", "label", "licence", "labelled_by", "model", "unlinked"), Counter[tuple[str, ...]]()
        for kind, number in self._kinds.items():
            counts[tuple(str(kind[names.index(column)]) for column in columns)] += number
        return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0])))

    @property
    def splits(self) -> dict[str, dict[str, int]]:
        counts = self.by("split", "label")
        found = {split: {label: n for (its, label), n in counts.items() if its == split} for split in SPLITS}
        return {split: labels for split, labels in found.items() if labels}


def changes_made(recipe: Recipe) -> str:
    if recipe.format == "manifest":
        return "This data set links to the pictures, and holds none of them."
    if recipe.resize:
        return f"The pictures were flattened, shrunk to at most {recipe.resize} pixels a side, and saved as PNG."
    if recipe.flatten:
        return "The pictures were flattened and saved as PNG."
    return "The pictures are unchanged, except that SVG and GIF files were drawn as PNG."


def _credit(entry: Entry) -> str:
    link = " ".join(entry["url"].split()) or "a local file"
    shown_on = f", shown on {' '.join(entry['page_url'].split())}" if entry["page_url"] else ""
    return f"{entry['id']}  {entry['owner'] or 'unknown'}  {entry['licence']}  {link}{shown_on}\n"
