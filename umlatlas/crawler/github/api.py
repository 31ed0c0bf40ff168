"""Requests to the API, one at a time, within its primary and secondary limits."""

import asyncio
import json
import re
import time
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response

from umlatlas.crawler.downloads import NOT_A_CRAWL, DownloadFailed, Downloads, date_in, header, retry_after
from umlatlas.crawler.ledger import Ledger
from umlatlas.crawler.waits import MOST_STRIKES, Waits, penalty
from umlatlas.errors import AtlasError, UnreadableSource
from umlatlas.pipelines.workspace import Workspace

Page = list[dict[str, Any]]
Quota = Literal["core", "search"]
EVERYTHING, RESERVE = "api", "reserve"
"""The names of two more waits: on all requests, and while only a fifth of the core quota is left."""

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_SECONDS_APART = 60 / 850  # the secondary limit is 900 a minute
_TRIES, _TRIES_WHEN_DOWN = 3, 12  # each wait is twice the last, from a second
NOT_UNDERSTOOD = "the answer is not what GitHub's API gives. Is UMLATLAS_GITHUB_API_URL right, and no proxy in the way?"


@dataclass(frozen=True)
class Answer:
    status: int
    body: Any
    next_page: str | None

    @property
    def complaint(self) -> str:
        about = self.body if isinstance(self.body, dict) else {}
        details = about["errors"] if isinstance(about.get("errors"), list) else []
        messages = (each.get("message") for each in (about, *details) if isinstance(each, dict))
        return f"GitHub answers {self.status}: {' '.join(str(each) for each in messages if each)}"


def repositories_in(items: object) -> Page:
    if not isinstance(items, list):
        raise UnreadableSource(NOT_UNDERSTOOD)
    return [repository_in(each) for each in items if each]  # one that is being deleted can show as null


def repository_in(item: Any) -> dict[str, Any]:
    match item:
        case {"id": int(), "full_name": str(name)} if name.count("/") == 1:
            return dict(item)
    raise UnreadableSource(NOT_UNDERSTOOD)


class Api:
    def __init__(self, workspace: Workspace, ledger: Ledger, downloads: Downloads) -> None:
        self.url, self._token = workspace.settings.github_api_url.rstrip("/"), workspace.settings.github_token
        self.has_token, self.has_answered = self._token is not None, False
        self.waits = Waits(workspace, ledger, self.url, self.has_token)
        self._downloads, self._one_at_a_time, self._strikes = downloads, asyncio.Lock(), 0

    async def get(self, url: str, quota: Quota) -> Answer:
        while not (answer := await self.attempt(url, quota)):
            await self.waits.sit_out(quota, EVERYTHING)
        return answer

    async def attempt(self, url: str, quota: Quota) -> Answer | None:
        """None if there is a wait to sit out first."""
        async with self._one_at_a_time:
            await self.waits.take_turn("turn", _SECONDS_APART)
            if self.waits.seconds_left(quota, EVERYTHING):
                return None
            try:
                response = await self._downloads.send(self._request(url))
            except DownloadFailed as error:
                if not self.has_answered or self._strikes >= _TRIES_WHEN_DOWN:
                    self.has_answered, self._strikes = False, 0  # or else each later request would wait as long
                    raise UnreadableSource(f"GitHub's API cannot be reached: {error}") from error
                self.waits.pause(EVERYTHING, 2**self._strikes)
                self._strikes += 1
                return None
            return self._understood(response, quota)

    def _request(self, url: str) -> Request:
        is_for_github = urlsplit(url)[:2] == urlsplit(self.url)[:2]  # a Link header could name any host
        secret = {"Authorization": f"Bearer {self._token.get_secret_value()}"} if self._token and is_for_github else {}
        return Request(url, headers=_HEADERS | secret, meta={NOT_A_CRAWL: True, "dont_retry": True})

    def _understood(self, response: Response, quota: Quota) -> Answer | None:
        if response.status == 401 and self.has_token:  # asking again would get the user locked out
            raise AtlasError(
                "GitHub refuses the token in GITHUB_TOKEN. Renew or unset it; the same command then goes on."
            )
        self.has_answered = True
        try:
            body = json.loads(response.body)
        except (ValueError, RecursionError):
            body = None
        link = re.search(r'<([^>]+)>;\s*rel="next"', header(response, "Link"))
        answer, is_spent = Answer(response.status, body, link[1] if link else None), self._heed_quota(response, quota)
        is_refused, names_a_limit = response.status in (403, 429), re.search("rate limit|abuse", answer.complaint)
        is_limited = is_refused and (names_a_limit or response.status == 429)
        if is_refused and (asked := retry_after(response)) is not None:
            self._strike(asked, 10 * MOST_STRIKES, answer.complaint)
        elif is_limited and is_spent:  # the quota's own pause holds
            self._strike(0, 10 * MOST_STRIKES, answer.complaint)
        elif is_limited:
            self._strike(penalty(self._strikes), MOST_STRIKES, answer.complaint)
        elif response.status >= 500 or (response.status == 200 and body is None):
            self._strike(2**self._strikes, _TRIES, answer.complaint)
        else:
            self._strikes = 0
            return answer
        return None

    def _heed_quota(self, response: Response, quota: Quota) -> bool:
        """Returns whether it is spent."""
        try:
            left, reset = (int(header(response, f"x-ratelimit-{name}")) for name in ("remaining", "reset"))
        except ValueError:  # an Enterprise server may have no limits
            return False
        its_time = date_in(response, "Date") or time.time()  # in case ours is wrong
        seconds, limit = max(reset - its_time, 0) + 1, header(response, "x-ratelimit-limit")
        if not left:
            self.waits.pause(quota, seconds)
        elif quota == "core" and limit.isdecimal() and 5 * left <= int(limit):
            self.waits.pause(RESERVE, seconds)
        return not left

    def _strike(self, seconds: float, most: int, cause: str) -> None:
        self.waits.pause(EVERYTHING, seconds)
        self._strikes += 1
        if self._strikes > most:
            self._strikes = 0
            raise UnreadableSource(cause)
