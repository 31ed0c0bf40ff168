"""`make services-stop`"""

import signal
import time
from pathlib import Path

from tests.services.elasticsearch import shared_node
from tests.services.layout import ADDRESSES, DATA, SERVERS, running


def stop():
    ADDRESSES.unlink(missing_ok=True)
    weed = running("weed")
    sockets = [each.laddr for each in weed.net_connections("unix")] if weed else []
    stop_servers(SERVERS)
    for left_behind in filter(None, sockets):
        Path(left_behind).unlink(missing_ok=True)


def stop_servers(names, data=DATA):
    # SIGINT, because on SIGTERM PostgreSQL waits for its clients to leave.
    for how in (signal.SIGINT, signal.SIGKILL):
        for process in filter(None, (running(name, data) for name in names)):
            process.send_signal(how)
        deadline = time.monotonic() + 10
        while any(running(name, data) for name in names) and time.monotonic() < deadline:
            time.sleep(0.1)


if __name__ == "__main__":
    stop()
    shared_node().remove()
