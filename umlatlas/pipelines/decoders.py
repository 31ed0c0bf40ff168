"""A pool of decoder processes, each of which may crash or hang without harm to the rest.

multiprocessing's pools cannot lose one worker, and import the caller's `__main__` again, which breaks plain scripts.
"""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.documents.part import Part
from umlatlas.pipelines.decoder import Decoder
from umlatlas.pipelines.examination import Candidate, Examination, ModelInfo
from umlatlas.records import Verdict
from umlatlas.settings import Settings

if TYPE_CHECKING:
    from umlatlas.notation.extraction import Extraction
    from umlatlas.notation.model import Model

SECONDS_PER_IMAGE = 30
File = TypeVar("File", Path, str)


class Decoders:
    """Processes start when there is work for them."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self.size = settings, settings.workers
        self._threads = ThreadPoolExecutor(settings.workers, "decoder")
        self._of_thread: dict[int, Decoder] = {}

    def describe_model(self) -> Future[ModelInfo]:
        return self._threads.submit(self._call, "describe_model", ())

    def examine(self, data: bytes) -> Future[Examination]:
        return self._threads.submit(self._call, "examine", (data,))

    def compare(self, own: Candidate, others: list[Candidate]) -> Future[dict[str, bool]]:
        return self._threads.submit(self._call, "compare", (own, others), images=10)

    def describe(self, file: Path | str | bytes) -> Future[bytes]:
        return self._threads.submit(self._call, "describe", (file.absolute() if isinstance(file, Path) else file,))

    def read(self, path: str) -> Future[tuple[str, str]]:
        """The text, and how it was had."""
        return self._threads.submit(self._call, "read", (path,), images=10)

    def read_model(self, path: str, notation: str | None, overlay: bool = False) -> Future["Extraction"]:
        return self._threads.submit(self._call, "extract", (path, notation, False, overlay), images=10)

    def overlay(self, data: bytes, model: "Model") -> Future[bytes]:
        return self._threads.submit(self._call, "overlay", (data, model))

    def fit(self, data: bytes, side: int) -> Future[bytes]:
        return self._threads.submit(self._call, "fit", (data, side))

    def redraw(self, path: str, side: int | None) -> Future[bytes]:
        """As an opaque PNG that fits a square of that side."""
        return self._threads.submit(self._call, "redraw", (path, side), images=4)

    def unpack(self, document: bytes) -> Future[list[Part] | str]:
        return self._threads.submit(self._call, "unpack", (document,), images=20)

    def classify(self, files: Iterable[File]) -> Iterator[tuple[File, Verdict | UnreadableImage]]:
        return self._each("classify", files)

    def extract(
        self, files: Iterable[File], notation: str | None, text: bool, overlay: bool
    ) -> Iterator[tuple[File, "Extraction | UnreadableImage"]]:
        return self._each("extract", files, notation, text, overlay, images=10)

    def _each(self, job: str, files: Iterable[File], *options: object, images: int = 1) -> Iterator[tuple[File, Any]]:
        """In the order given, working a bounded distance ahead. A text is a path in the atlas's store."""
        ahead: deque[tuple[File, Future[Any]]] = deque()
        remaining = iter(files)
        while True:
            while len(ahead) < 16 * self._settings.workers and (file := next(remaining, None)):
                ahead.append((file, self._threads.submit(self._call, job, (file, *options), images)))
            if not ahead:
                return
            file, answer = ahead.popleft()
            try:
                yield file, answer.result()
            except UnreadableImage as error:
                yield file, error

    def _call(self, job: str, arguments: tuple[Any, ...], images: int = 1) -> Any:
        decoder = self._of_thread.get(thread := threading.get_ident())
        if decoder is None or decoder.process.poll() is not None:
            if decoder:
                decoder.close()
            self._of_thread[thread] = decoder = Decoder(self._settings)
        return decoder.call(job, arguments, images * SECONDS_PER_IMAGE)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for decoder in list(self._of_thread.values()):
            decoder.process.kill()
        self._threads.shutdown()
        while self._of_thread:
            self._of_thread.popitem()[1].close()
