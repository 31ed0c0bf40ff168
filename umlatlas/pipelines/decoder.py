"""This end of one decoder process."""

import os
import pickle
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

from umlatlas.errors import AtlasError, UnreadableImage
from umlatlas.imaging.allowance import OVERRUN, TOO_SLOW
from umlatlas.settings import Settings

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "VIPS_CONCURRENCY": "1",
    # Otherwise glibc returns each image's memory to the system, and faults it back in for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
}
_BUFFER = 2**20


class Decoder:
    def __init__(self, settings: Settings) -> None:
        self._socket, theirs = socket.socketpair()  # unlike a pipe, it can time out
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER)
        command = [sys.executable, "-P", "-m", "umlatlas.pipelines.decoder_process"]
        with theirs:
            end = theirs.fileno()
            self.process = subprocess.Popen(command, stdin=end, stdout=end, env=_ENVIRONMENT | dict(os.environ))
        self._answers = self._socket.makefile("rb")
        with suppress(OSError):  # the first call will say what became of it
            self._socket.sendall(pickle.dumps((settings.model, settings.device, settings.kept_types)))

    def call(self, job: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        try:
            self._socket.settimeout(seconds)
            self._socket.sendall(pickle.dumps((job, arguments)))
            answer = pickle.load(self._answers)
        except TimeoutError:
            self.close()
            raise UnreadableImage(f"decoding took over {seconds} s") from None
        except (EOFError, OSError, pickle.UnpicklingError):
            if (status := self.process.wait()) > 0:
                raise AtlasError("A decoder process could not start. Install umlatlas again with pip.") from None
            raise UnreadableImage(
                TOO_SLOW if status == OVERRUN else "the decoder crashed or ran out of memory"
            ) from None
        if isinstance(answer, AtlasError):
            raise answer
        return answer

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._answers.close()
        self._socket.close()
