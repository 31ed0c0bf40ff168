"""Working through a queue, a few at a time."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


async def drain(waiting: deque[T], handle: Callable[[T], Awaitable[None]], at_once: int) -> None:
    """`handle` may add to the queue. The first error ends the rest."""
    running: set[asyncio.Future[None]] = set()
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                running.add(asyncio.ensure_future(handle(waiting.popleft())))
            done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for each in done:
                running.remove(each)
                each.result()
    finally:
        for each in running:
            each.cancel()
        await asyncio.gather(*running, return_exceptions=True)
