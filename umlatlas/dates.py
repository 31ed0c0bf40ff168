"""A column of dates, as spreadsheets and trackers write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from umlatlas.errors import UsageError

_DAYS = (
    *("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y"),
    *("%d-%b-%Y", "%d-%b-%y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y"),
)
_TIMES = ("", "-%H:%M", "-%H:%M:%S", "-%I:%M-%p", "-%I:%M:%S-%p")
_BETWEEN_FIELDS = re.compile(r"[-/.,\s年月日]+")
_ADVICE = "Write dates as 2024-03-31."


def read_dates(file: Path, cells: dict[int, str]) -> dict[int, datetime]:
    """By line. Whether the day or the month comes first is settled by the whole column, and never guessed."""
    moments: dict[int, datetime] = {}
    for line, cell in cells.items():
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(cell)
            moments[line] = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    others = {line: cell for line, cell in cells.items() if line not in moments}
    readings = sorted((_read_while_fitting(others, day) for day in _DAYS), key=len, reverse=True)
    best = readings[0]
    for line, cell in others.items():
        if line not in best:
            raise UsageError(f"{file}, line {line}: {cell[:40]!r} is not a date, or is unlike those above. {_ADVICE}")
        if any(len(other) == len(others) and other[line] != best[line] for other in readings):
            raise UsageError(f"{file}, line {line}: {cell!r} could have the day or the month first. {_ADVICE}")
    return moments | best


def _read_while_fitting(cells: dict[int, str], day: str) -> dict[int, datetime]:
    moments = {}
    for line, cell in cells.items():
        fields = _BETWEEN_FIELDS.sub("-", unicodedata.normalize("NFKC", cell)).strip("-")
        for time in _TIMES:
            with suppress(ValueError):
                moments[line] = datetime.strptime(fields, day + time)
                break
        else:
            break
    return moments
