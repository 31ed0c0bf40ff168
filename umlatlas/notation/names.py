"""Names as the formats need them."""

from collections.abc import Iterable


def one_line(text: str) -> str:
    """Without line breaks, and without the control characters that XML forbids."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


class DistinctNames:
    """Gives no name twice: the second `Order` is `Order 2`."""

    def __init__(self, separator: str = " ", taken: Iterable[str] = ()) -> None:
        self._separator = separator
        self._last_number = dict.fromkeys(taken, 1)

    def take(self, wanted: str) -> str:
        name = wanted
        while name in self._last_number:
            self._last_number[wanted] += 1
            name = f"{wanted}{self._separator}{self._last_number[wanted]}"
        self._last_number[name] = 1
        return name
