"""How often each client may ask."""

import math
import time
from collections import OrderedDict
from ipaddress import IPv6Address, ip_address, ip_network

from starlette.exceptions import HTTPException

_MOST_CLIENTS = 50_000


class Rate:
    """A token bucket for each client. Only for use on the event loop."""

    def __init__(self, a_minute: int) -> None:
        self._a_minute = a_minute
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def spend(self, client: str, cost: float = 1) -> None:
        now, key = time.monotonic(), _network(client)
        full_at = max(self._full_at.get(key, now), now) + cost * 60 / self._a_minute
        if (wait := math.ceil(full_at - now - 60)) > 0:
            raise HTTPException(429, f"Too many requests. Try again in {wait} s.", {"Retry-After": str(wait)})
        self._full_at[key] = full_at
        self._full_at.move_to_end(key)
        if len(self._full_at) > _MOST_CLIENTS:
            self._full_at.popitem(last=False)

    def refund(self, client: str) -> None:
        self._full_at[_network(client)] -= 60 / self._a_minute


def _network(client: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    try:
        address = ip_address(client)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return client
