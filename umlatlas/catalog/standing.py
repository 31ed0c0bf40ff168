"""Which of a picture's labels stands.

A vote is given without sight of other raters' labels. A decision is given with it, and so settles what came before.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from umlatlas.catalog.tables import Row, labels
from umlatlas.labels import REJECTED

OLDEST_FIRST = labels.c.given, labels.c.id
"""By when they were given, so that an old sheet does not override what has been said since."""


def category(label: Row) -> str:
    """Raters who reject a picture agree, whatever else they take it for."""
    return str(label.type) if label.wanted else REJECTED


def latest_of_each(oldest_first: Iterable[Row]) -> dict[str, Row]:
    return {label.rater: label for label in oldest_first}


def leading_labels(oldest_first: Sequence[Row]) -> list[Row]:
    latest = latest_of_each(oldest_first).values()
    tally = Counter(map(category, latest))
    return [label for label in latest if tally[category(label)] == max(tally.values())]


def standing(oldest_first: Sequence[Row]) -> Row | None:
    """The last label if it is a decision, or else the raters' majority. Only a decision breaks a tie."""
    if not oldest_first or not oldest_first[-1].is_vote:
        return oldest_first[-1] if oldest_first else None
    leading = leading_labels(oldest_first)
    if len(set(map(category, leading))) > 1:
        leading = [label for label in leading if not label.is_vote]
    return max(leading, key=oldest_first.index, default=None)
