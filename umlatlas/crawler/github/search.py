"""Every result of a repository search. GitHub gives 1,000 for a query, so the query is cut into slices."""

import re
import time
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from umlatlas.crawler.github.api import NOT_UNDERSTOOD, Answer, Api, Page, repositories_in
from umlatlas.errors import UnreadableSource

Cursor = dict[str, Any]
Range = tuple[int, int]

_REACHABLE, _PER_PAGE = 1000, 100
_TRIES, _MOST_NARROWINGS = 3, 2
_BEFORE_GITHUB = int(datetime(2007, 1, 1, tzinfo=UTC).timestamp())
_ANY_SIZE = (0, 2**27)
_CREATED = re.compile(r"(?<!\S)created:(\S+)")


@dataclass
class _Slice:
    """A range is None while the query's own words hold."""

    created: Range | None = None
    size: Range | None = None
    narrowings: int = 0
    tries: int = 0
    page: int = 1
    next_page: str | None = None
    ids: list[int] = field(default_factory=list)
    timed_out: bool = False


async def search_pages(api: Api, query: str, cursor: Cursor) -> AsyncIterator[Page]:
    """When a page is yielded, `cursor` says what is left after it."""
    slices = [_Slice(**each) for each in cursor.get("slices", [{}])]
    while slices:
        part = slices.pop()
        first_page = f"{api.url}/search/repositories?{urlencode({'q': _narrowed(query, part), 'per_page': _PER_PAGE})}"
        page, total, timed_out = _results(answer := await api.get(part.next_page or first_page, "search"))
        part.ids = list({*part.ids, *(each["id"] for each in page)})
        part.timed_out |= timed_out
        halves = _halves(query, part) if _is_within(page, part) else []
        if total > _REACHABLE and halves:
            slices += halves
        elif answer.next_page and part.page * _PER_PAGE < _REACHABLE:
            slices.append(replace(part, page=part.page + 1, next_page=answer.next_page))
        elif part.timed_out or len(part.ids) < total:
            if total <= _REACHABLE and part.tries + 1 < _TRIES:
                slices.append(replace(part, tries=part.tries + 1, page=1, next_page=None, timed_out=False))
            elif halves and part.narrowings < _MOST_NARROWINGS:
                slices += [replace(half, narrowings=part.narrowings + 1) for half in halves]
            else:
                cursor["lacking"] = cursor.get("lacking", 0) + max(total - len(part.ids), 0)
        cursor["slices"] = [asdict(each) for each in slices]
        yield page
    if "lacking" in cursor:
        lacking = f"at least {cursor['lacking']:,}" if cursor["lacking"] else "perhaps some"
        raise UnreadableSource(f"the search is incomplete: GitHub held back {lacking} of its results", "incomplete")


def _results(answer: Answer) -> tuple[Page, int, bool]:
    match answer.status, answer.body:
        case 200, {"items": items, "total_count": int(total), "incomplete_results": bool(timed_out)}:
            return repositories_in(items), total, timed_out
    raise UnreadableSource(NOT_UNDERSTOOD if answer.status == 200 else answer.complaint)


def _narrowed(query: str, part: _Slice) -> str:
    if part.created:
        start, end = (datetime.fromtimestamp(each, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") for each in part.created)
        query = f"{_CREATED.sub('', query).strip()} created:{start}..{end}"
    return f"{query} size:{part.size[0]}..{part.size[1]}" if part.size else query


def _halves(query: str, part: _Slice) -> list[_Slice]:
    """The later first. They overlap, since GitHub does not promise that a range holds both its ends."""
    if not (created := part.created or _created_range(query)):
        return []
    if not part.size and created[1] - created[0] > 3:
        return [_Slice(half, None, part.narrowings) for half in _halved(created)]
    size = part.size or _ANY_SIZE
    if "size:" in query or size[1] - size[0] <= 3:
        return []
    return [_Slice(created, half, part.narrowings) for half in _halved(size)]


def _halved(whole: Range) -> list[Range]:
    middle = (whole[0] + whole[1]) // 2
    return [(middle, whole[1]), (whole[0], middle + 1)]


def _is_within(page: Page, part: _Slice) -> bool:
    """Slices would multiply without end on a server that ignored them."""
    if not part.created or not page:
        return True
    start, end = part.created
    times = [datetime.fromisoformat(each["created_at"]).timestamp() for each in page if each.get("created_at")]
    sizes = [each.get("size", 0) for each in page]
    return any(start <= each <= end for each in times) and (
        not part.size or any(part.size[0] <= n <= part.size[1] for n in sizes)
    )


def _created_range(query: str) -> Range | None:
    """What the query's own `created:` allows, in seconds. None if that cannot be told."""
    whole = _BEFORE_GITHUB, int(time.time()) + 86400
    if not (typed := _CREATED.findall(query)):
        return whole
    try:
        (text,) = typed
        if sign := re.match(r"[<>]=?", text):
            first, last = _span(text[sign.end() :])
            ranges = {
                ">": (last + 1, whole[1]),
                ">=": (first, whole[1]),
                "<": (whole[0], first - 1),
                "<=": (whole[0], last),
            }
            return ranges[sign[0]]
        start, _, end = text.partition("..")
        return whole[0] if start == "*" else _span(start)[0], whole[1] if end == "*" else _span(end or start)[1]
    except ValueError:
        return None


def _span(text: str) -> Range:
    """The first and last second of a year, a month, a day or an instant."""
    is_year, is_month, is_day = (len(text) == length for length in (4, 7, 10))
    start = datetime.fromisoformat(text + ("-01-01" if is_year else "-01" if is_month else ""))
    start = start if start.tzinfo else start.replace(tzinfo=UTC)
    if is_year or is_month:
        after = (start + timedelta(days=366 if is_year else 31)).replace(day=1)
    else:
        after = start + (timedelta(days=1) if is_day else timedelta(seconds=1))
    return int(start.timestamp()), int(after.timestamp()) - 1
