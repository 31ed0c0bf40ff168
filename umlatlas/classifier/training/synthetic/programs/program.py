"""A tool that writes source text and has another program render it, many diagrams to a run."""

import shutil
import subprocess
import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from umlatlas.errors import AtlasError, UsageError

from ..tool import LONGEST_SIDE, Order, Picture, Tool

_TIMEOUT_SECONDS = 900


def locate(names: tuple[str, ...], remedy: str) -> str:
    """The first of these programs that is on PATH."""
    for name in names:
        if path := shutil.which(name):
            return path
    raise UsageError(f"{names[0]} is not on PATH. {remedy}")


class Program(Tool):
    command: str
    remedy: str

    def __init__(self) -> None:
        self._executable = locate((self.command,), self.remedy)

    @abstractmethod
    def source(self, order: Order) -> str:
        """The diagram in the program's language."""

    @abstractmethod
    def convert(self, sources: list[str], folder: Path) -> list[Path]:
        """Render the sources in an empty folder. The picture of a rejected source must not exist."""

    def render(self, orders: list[Order]) -> Iterator[Picture]:
        with tempfile.TemporaryDirectory() as folder:
            paths = self.convert([self.source(order) for order in orders], Path(folder))
            for order, path in zip(orders, paths, strict=True):
                if path.exists():
                    yield Picture(order.label, _flattened(path))

    def run(self, *arguments: str | Path) -> str:
        try:
            done = subprocess.run(
                [self._executable, *arguments],
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise AtlasError(f"{self.command} did not finish in {_TIMEOUT_SECONDS} seconds.") from error
        self.complaint = done.stderr.strip()
        return done.stdout


def write_sources(sources: list[str], folder: Path, suffix: str) -> list[Path]:
    paths = [folder / f"{index:04}{suffix}" for index in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        path.write_text(source, encoding="utf-8")
    return paths


def _flattened(path: Path) -> Image.Image:
    with Image.open(path) as file:
        drawn = file.convert("RGBA")
    image = Image.new("RGB", drawn.size, "white")
    image.paste(drawn, mask=drawn)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return image
