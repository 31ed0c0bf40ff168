"""One server in the tests' own process, which shows each test an atlas that no other test has changed."""

import shutil
import threading
from contextlib import contextmanager

from tests.support import wait_for
from tests.web.served import TOKEN
from umlatlas import Atlas, layout
from umlatlas.web.app import make_app
from umlatlas.web.server import listening, server_of


class Stage:
    def __init__(self):
        self._app, self._faults, self._server = None, [], server_of(self)
        listener = listening("127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    async def __call__(self, scope, receive, send):
        try:
            await self._app(scope, receive, send)
        except Exception as fault:
            self._faults.append(fault)
            raise

    @contextmanager
    def showing(self, atlas):
        self._app, self._faults = make_app(atlas, on_loopback=True), []
        yield self.url
        wait_for(lambda: not self._server.server_state.tasks)
        assert self._faults == []

    def close(self):
        self._server.should_exit = True
        self._thread.join()


class Copies:
    """A copy is used until a test changes it, which spares the start of its decoders."""

    def __init__(self, original, folder):
        self._original, self._data, self._atlas, self._state = original.settings, folder / "atlas", None, None

    def unchanged(self):
        if not self._atlas or self._state != self._files():
            self.close()
            for old in self._data.glob("*"):
                if old.name != layout.COPIES:  # thumbnails, which are named by their content
                    shutil.rmtree(old) if old.is_dir() else old.unlink()
            shutil.copytree(self._original.data, self._data, dirs_exist_ok=True)
            self._atlas = Atlas(self._data, github_api_url=self._original.github_api_url, web_token=TOKEN, workers=1)
            self._atlas.search()
            self._state = self._files()
        return self._atlas

    def _files(self):
        files = (self._data / f"{layout.CATALOG}-wal", *(self._data / layout.FILES).glob("*/*"))
        return {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()}

    def close(self):
        if self._atlas:
            self._atlas.close()
