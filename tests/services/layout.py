"""Where the test services live, and which of them are running."""

import random
import socket
from pathlib import Path

import psutil

HOST = "127.0.0.1"
HOME = Path(__file__).resolve().parents[2] / ".services"
PROGRAMS = HOME / "programs"
DATA = HOME / "data"
ADDRESSES = HOME / "env"
SERVERS = ("postgres", "redis-server", "weed")


def program(name):
    return str(PROGRAMS.resolve() / "bin" / name)


def free_ports():
    """Below the range from which outgoing connections take theirs, so that none is taken before its server binds."""
    for port in random.sample(range(20_000, 32_000), 1000):
        try:
            socket.create_server((HOST, port)).close()
        except OSError:
            continue
        yield port


def running(name, data=DATA):
    """The server's process, unless it has ended or its id has gone to another."""
    try:
        process = psutil.Process(int((data / f"{name}.pid").read_text()))
        return process if process.cmdline()[:1] == [program(name)] else None
    except (FileNotFoundError, psutil.Error):
        return None


def addresses():
    """The variables that lead to the services, or None unless all are up."""
    if ADDRESSES.exists() and all(map(running, SERVERS)):
        return dict(line.split("=", 1) for line in ADDRESSES.read_text().splitlines())
    return None
