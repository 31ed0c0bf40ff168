"""What the crawl's process and the decoders' have in common."""

import os
import select
import signal
import threading
from typing import BinaryIO


def pipe_to_parent() -> BinaryIO:
    """Takes over standard output. From now on the parent decides when to stop, and this process ends with it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def end_once_unread() -> None:
        (watch := select.poll()).register(pipe, select.POLLERR | select.POLLHUP)
        watch.poll()
        os._exit(1)

    threading.Thread(target=end_once_unread, daemon=True).start()
    return pipe
