"""The bytes that stand for each picture in an export."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from umlatlas.catalog.files import FileStore, S3Store, read_stored
from umlatlas.datasets.options import Recipe
from umlatlas.errors import AtlasError, UnreadableImage
from umlatlas.pipelines.decoders import Decoders
from umlatlas.settings import Settings

Sample = dict[str, Any]
"""An entry with its text and caption."""

_NOT_FOR_LOADERS = ("svg", "gif")
_AHEAD = 16
_REMEDY = "`umlatlas check --repair` says how to get it back, and `umlatlas remove` takes it out."


class Pixels:
    def __init__(self, settings: Settings, files: FileStore, recipe: Recipe) -> None:
        self.files, self._decoders, self._side = files, Decoders(settings), recipe.resize
        self.threads = ThreadPoolExecutor(_AHEAD if isinstance(files, S3Store) else settings.workers, "export")
        self.redraws_all = bool(recipe.resize or recipe.flatten)

    def is_redrawn(self, sample: Sample) -> bool:
        return self.redraws_all or sample["format"] in _NOT_FOR_LOADERS

    def stored_at(self, sample: Sample) -> str:
        return self.files.path(sample["id"], sample["format"])

    def of_each(self, samples: Iterable[Sample]) -> Iterator[tuple[Sample, str, bytes]]:
        """With the format of those bytes. A redrawn sample gets the width and height of its copy."""
        ahead: deque[tuple[Sample, Future[bytes] | None]] = deque()
        for sample in samples:
            ahead.append((sample, self._started(sample)))
            if len(ahead) > max(_AHEAD, 2 * self._decoders.size):
                yield self._finished(*ahead.popleft())
        while ahead:
            yield self._finished(*ahead.popleft())

    def _started(self, sample: Sample) -> Future[bytes] | None:
        if self.is_redrawn(sample):
            return self._decoders.redraw(self.stored_at(sample), self._side)
        return self.threads.submit(read_stored, self.stored_at(sample)) if isinstance(self.files, S3Store) else None

    def _finished(self, sample: Sample, coming: Future[bytes] | None) -> tuple[Sample, str, bytes]:
        try:
            data = coming.result() if coming else read_stored(self.stored_at(sample))
        except FileNotFoundError:
            raise self.lost(sample) from None
        except UnreadableImage as error:
            raise AtlasError(f"Cannot draw {sample['id'][:12]}: {error}. {_REMEDY}") from error
        if not self.is_redrawn(sample):
            return sample, sample["format"], data
        sample["width"], sample["height"] = int.from_bytes(data[16:20]), int.from_bytes(data[20:24])
        return sample, "png", data

    def lost(self, sample: Sample) -> AtlasError:
        return AtlasError(f"The atlas has lost {self.stored_at(sample)}. {_REMEDY}")

    def close(self) -> None:
        self.threads.shutdown(cancel_futures=True)
        self._decoders.close()
