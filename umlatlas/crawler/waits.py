"""Waiting for a server, together with every other process of the atlas."""

import asyncio
import time
from urllib.parse import urlsplit

from umlatlas.catalog import pauses
from umlatlas.crawler.ledger import Ledger, Postponed
from umlatlas.pipelines.workspace import Workspace

MOST_STRIKES = 6
_FIRST_PENALTY = 60
_LONGEST_PAUSE = 3700  # a quota's hour. A pause outlasts the run, so one wild header must not close a host for good
_SECONDS_WORTH_TELLING = 3


def penalty(strikes: int) -> float:
    """For a limit that names no time. GitHub asks for a minute at least, and then ever longer."""
    return float(_FIRST_PENALTY * 2**strikes)


class Waits:
    def __init__(self, workspace: Workspace, ledger: Ledger, url: str, has_token: bool) -> None:
        self._workspace, self._ledger, self._host = workspace, ledger, urlsplit(url).netloc
        self._prefix = f"{self._host} {'token' if has_token else 'anonymous'} "

    def seconds_left(self, *names: str) -> float:
        with self._workspace.catalog.reading() as connection:
            return pauses.seconds_left(connection, *(self._prefix + name for name in names))

    def pause(self, name: str, seconds: float) -> None:
        with self._workspace.catalog.writing() as connection:
            pauses.pause(connection, self._prefix + name, min(seconds, _LONGEST_PAUSE))

    async def take_turn(self, name: str, seconds_apart: float) -> None:
        with self._workspace.catalog.writing() as connection:
            ahead = pauses.seconds_left(connection, self._prefix + name)
            pauses.pause(connection, self._prefix + name, ahead + seconds_apart)
        await asyncio.sleep(ahead)

    async def sit_out(self, *names: str) -> None:
        while left := self.seconds_left(*names):
            if self._ledger.is_winding_down:
                raise Postponed
            await self.sleep_a_little(left)

    async def sleep_a_little(self, left: float) -> None:
        progress = self._workspace.progress
        if left > _SECONDS_WORTH_TELLING:
            progress.step = f"Waiting for {self._host} until {time.strftime('%X', time.localtime(time.time() + left))}"
        await asyncio.sleep(min(left, 1))
        progress.step = ""
