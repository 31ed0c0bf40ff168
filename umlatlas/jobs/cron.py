"""When a cron expression next falls due."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from apscheduler.triggers.cron import CronTrigger

from umlatlas.errors import UsageError

_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun")
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def next_due(expression: str, timezone: str, after: datetime) -> datetime:
    """Times are UTC without a zone, as in the catalog."""
    try:
        zone = ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f"There is no time zone called {timezone!r}. Give one such as Europe/Paris or UTC.") from None
    try:
        minute, hour, day, month, weekday = _NICKNAMES.get(text := expression.strip().lower(), text).split()
        days = [(day, _named(weekday))]
        if "*" not in day + weekday:  # cron runs when either matches, APScheduler only when both do
            days = [(day, "*"), ("*", _named(weekday))]
        triggers = [CronTrigger(None, month, each[0], None, each[1], hour, minute, timezone=zone) for each in days]
    except (ValueError, IndexError) as error:
        hint = "It has five fields, minute hour day month weekday: '30 2 * * *' is 02:30 every night"
        raise UsageError(f"{expression!r} is not a cron expression. {hint}.") from error
    start = (after + timedelta(seconds=1)).replace(tzinfo=UTC)
    if not (times := [time for trigger in triggers if (time := trigger.get_next_fire_time(None, start))]):
        raise UsageError(f"{expression!r} never falls due. Check the day and the month.")
    due: datetime = min(time.astimezone(UTC) for time in times)
    return due.replace(tzinfo=None)


def _named(weekdays: str) -> str:
    """In cron 0 is Sunday, and in APScheduler Monday, so days go by name."""
    names: list[str] = []
    for part in re.sub("[a-z]+", lambda name: str(_DAYS.index(name[0][:3])), weekdays).split(","):
        span, _, step = part.partition("/")
        first, _, last = ("0-6" if span == "*" else span).partition("-")
        end = (int(last) or 7) if last else 6 if step else int(first)
        names += [_DAYS[number] for number in range(int(first), end + 1, int(step or 1))]
    return ",".join(dict.fromkeys(names))
