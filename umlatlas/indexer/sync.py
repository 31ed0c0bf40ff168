"""Carrying the catalog's log of changes to an index. Each index knows its own place in the log."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import replace

from umlatlas import layout
from umlatlas.catalog.changes import changes_from, last_change
from umlatlas.catalog.counts import count_kept
from umlatlas.catalog.database import is_read_only
from umlatlas.catalog.diagrams import kept_ids
from umlatlas.catalog.opening import Catalog
from umlatlas.errors import IF_READ_ONLY, AtlasError, IndexUnavailable, disk_failures
from umlatlas.indexer.documents import documents_for
from umlatlas.indexer.interface import START, Document, SearchIndex
from umlatlas.records import OnProgress, Progress, unwatched
from umlatlas.settings import Settings, cache_folder

_BATCH = 2000
_SECONDS_BETWEEN, _SECONDS_AFTER_A_FAULT = 1, 15
_SECONDS_FOR_A_TURN = 10


def open_index(settings: Settings, refill: Callable[[], object]) -> SearchIndex:
    if settings.elasticsearch_url:
        from umlatlas.indexer.elasticsearch import ElasticsearchIndex

        return ElasticsearchIndex(settings)
    from umlatlas.indexer.embedded import EmbeddedIndex

    return EmbeddedIndex(settings.data, refill)


class Indexer:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._catalog, self._is_shared = catalog, bool(settings.elasticsearch_url)
        self.index = open_index(settings, refill=self.catch_up)
        self._one_thread = threading.Lock()
        self._read_only = settings.data if not self._is_shared and is_read_only(settings.data / layout.INDEX) else None
        if self._read_only:
            self._use_the_cache_if_behind(settings)

    def _use_the_cache_if_behind(self, settings: Settings) -> None:
        """An index that cannot be brought up to date would give wrong answers, so this user gets one of their own."""
        folder = cache_folder("indexes") / hashlib.sha256(bytes(settings.data)).hexdigest()[:16]
        with suppress(AtlasError):
            if not folder.exists() and self._pending(self.index.position()) == []:
                return
        self.index.close()
        with disk_failures(f"make an index in {folder}"):
            folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds the atlas's words
        self.index = open_index(replace(settings, data=folder), refill=self.catch_up)

    def catch_up(self) -> None:
        """Another process that is at it could die, so it is waited for; but not for as long as a rebuilding takes."""
        deadline = time.monotonic() + _SECONDS_FOR_A_TURN
        while not self.try_to_catch_up() and time.monotonic() < deadline:
            time.sleep(0.1)

    def try_to_catch_up(self, stop: threading.Event | None = None) -> bool:
        """False if another process is at it."""
        return self._pending(self.index.position()) == [] or self._take_in_changes(stop)

    def _take_in_changes(self, stop: threading.Event | None) -> bool:
        with self._one_thread, self._turn() as is_ours:
            while is_ours and not (stop and stop.is_set()):
                if (batch := self._pending(position := self.index.position())) == []:
                    break
                if batch is None:
                    self._fill_afresh(unwatched, stop)
                    continue
                ids = list({group_id for _, group_id in batch})
                with self._catalog.reading() as connection:
                    documents = documents_for(connection, self._catalog.files, ids)
                self.index.advance(position, batch[-1], ids, documents)
        return is_ours

    def catch_up_if_allowed(self) -> None:
        """A server that takes no writes from us can still be searched, unless it has nothing at all."""
        position = self.index.position()
        if self._pending(position) != []:
            with suppress(IndexUnavailable) if position != START else nullcontext():
                self._take_in_changes(None)

    def _pending(self, position: tuple[int, str]) -> list[tuple[int, str]] | None:
        """None if the index has to start again: it is new, or of another catalog, or the catalog was restored."""
        with self._catalog.reading() as connection:
            batch = changes_from(connection, position[0])
        if position == START:
            return None if batch else []
        return batch[1:] if position in batch[:1] else None

    def rebuild(self, on_progress: OnProgress) -> None:
        if self._read_only:
            raise AtlasError(f"Cannot rebuild the index in {self._read_only}, which is read-only. {IF_READ_ONLY}")
        while True:
            with self._one_thread, self._turn() as is_ours:
                if is_ours:
                    self._fill_afresh(on_progress, None)
                    break
            time.sleep(_SECONDS_BETWEEN)
        self.catch_up()

    def forget_removed(self) -> None:
        """An index keeps the words of deleted documents on disk until it is purged."""
        self.catch_up()
        self.index.purge()

    def _fill_afresh(self, on_progress: OnProgress, stop: threading.Event | None) -> None:
        with self._catalog.reading() as connection:
            position, progress = last_change(connection) or START, Progress(found=count_kept(connection))
        with self.index.rebuilding() as fresh, ThreadPoolExecutor(1) as ahead:  # a server indexes while we prepare
            ids, documents = self._batch_after("")
            while len(ids) == _BATCH:
                coming = ahead.submit(self._batch_after, ids[-1])
                fresh.advance(START, START, [], documents)
                progress.done += len(ids)
                on_progress(progress)
                if stop and stop.is_set():
                    raise AtlasError("The index was left unfinished. Run `umlatlas reindex`.")
                ids, documents = coming.result()
            fresh.advance(START, position, [], documents)

    def _batch_after(self, last_id: str) -> tuple[list[str], list[Document]]:
        with self._catalog.reading() as connection:
            ids = kept_ids(connection, last_id, _BATCH)
            return ids, documents_for(connection, self._catalog.files, ids)

    def _turn(self) -> AbstractContextManager[bool]:
        """The embedded index keeps its writers in order itself."""
        return self._catalog.locks.trying("index") if self._is_shared else nullcontext(True)

    def close(self) -> None:
        self.index.close()


@contextmanager
def in_the_background(settings: Settings) -> Iterator[None]:
    """While the index or the catalog is down, or there is no atlas yet, the changes wait in the log."""
    stop = threading.Event()

    def keep_up() -> None:
        while not stop.is_set():
            try:
                with closing(Catalog(settings)) as catalog, closing(Indexer(settings, catalog)) as indexer:
                    while not stop.is_set():
                        indexer.try_to_catch_up(stop)
                        stop.wait(_SECONDS_BETWEEN)
            except (AtlasError, OSError) as error:
                stop.wait(_SECONDS_AFTER_A_FAULT if isinstance(error, IndexUnavailable) else _SECONDS_BETWEEN)

    thread = threading.Thread(target=keep_up, name="indexer", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
