"""A repository on GitHub, asked in git's protocol over Scrapy's open connections.

That takes three requests where the git program takes five, and no processes. Whatever is large or does not go smoothly
is left to the program, which also finds out what is wrong.
"""

import asyncio
import subprocess
from collections.abc import AsyncGenerator, Collection, Iterable
from contextlib import aclosing, suppress
from functools import cache
from pathlib import Path

from scrapy import Request

from umlatlas.crawler import pack
from umlatlas.crawler.downloads import NOT_A_CRAWL, DownloadFailed, Downloads, retry_after
from umlatlas.crawler.git import GitFailed, Repository

_MOST_BLOBS, _MOST_ANSWER_BYTES = 200, 24 * 2**20
_HEADERS = {
    "Git-Protocol": "version=2",
    "Content-Type": "application/x-git-upload-pack-request",
    "Accept": "application/x-git-upload-pack-result",
}


@cache
def is_git_plain() -> bool:
    """False if the user's configuration sends git elsewhere, or by another way."""
    with suppress(FileNotFoundError):
        pattern = r"^(url\..*\.insteadof|http\.(.*\.)?(proxy|ssl.*|extraheader))$"
        return not subprocess.run(
            ["git", "--git-dir=none", "config", "--get-regexp", pattern], capture_output=True
        ).stdout
    return True


class DirectRepository(Repository):
    def __init__(self, location: str, secret: str | None, scratch: Path, downloads: Downloads) -> None:
        super().__init__(location, secret, scratch)
        self._downloads, self._is_smooth = downloads, True
        self._files: list[tuple[bytes, str]] | None = None
        self._blobs: dict[str, bytes] | None = None

    async def fetch_head(self) -> str | None:
        if (refs := await self._refs("HEAD")) is not None:
            if head := refs.get("HEAD"):
                await self.fetch_trees(head)
            return head
        return await super().fetch_head()

    async def commits(self, only_head: bool) -> dict[str, str]:
        if only_head and "HEAD" in (refs := await self._refs("HEAD") or {}):
            return refs
        every = await self._refs("HEAD", "refs/heads/", "refs/tags/")
        return await super().commits(only_head) if every is None else every

    async def _refs(self, *prefixes: str) -> dict[str, str] | None:
        with suppress(pack.Unparsable):
            answer = await self._ask("ls-refs", ["peel", *(f"ref-prefix {each}" for each in prefixes)])
            lines = [line.decode(errors="replace").split() for line in pack.packet_lines(answer)]
            if all(len(words) > 1 and len(words[0]) == 40 for words in lines):
                return {words[1]: words[-1].removeprefix("peeled:") if words[2:] else words[0] for words in lines}
        self._is_smooth = False
        return None

    async def fetch_trees(self, commit: str) -> None:
        try:
            objects = await self._objects([commit], "deepen 1", "filter blob:none")
            self._files = await asyncio.to_thread(pack.files_of, commit, objects)
        except pack.Unparsable:
            self._files = None
            await super().fetch_trees(commit)

    async def files(self, commit: str) -> Iterable[tuple[bytes, str]]:
        files, self._files = self._files, None
        return await super().files(commit) if files is None else files

    async def fetch_blobs(self, blobs: Collection[str]) -> None:
        with suppress(pack.Unparsable):
            if len(blobs) <= _MOST_BLOBS and set(blobs) <= set(objects := await self._objects(blobs)):
                self._blobs = objects
                return
        self._blobs = None
        await super().fetch_blobs(blobs)

    async def read(self, blobs: Collection[str]) -> AsyncGenerator[tuple[str, bytes | None], None]:
        if self._blobs is None:
            async with aclosing(super().read(blobs)) as contents:
                async for content in contents:
                    yield content
        else:
            for blob in blobs:
                yield blob, self._blobs.pop(blob)

    async def _objects(self, wanted: Iterable[str], *options: str) -> dict[str, bytes]:
        answer = await self._ask("fetch", ["no-progress", *options, *(f"want {each}" for each in wanted), "done"])
        return await asyncio.to_thread(pack.objects_in, answer)

    async def _ask(self, command: str, arguments: list[str]) -> bytes:
        meta = dict.fromkeys((NOT_A_CRAWL, "dont_retry", "dont_redirect"), True)
        request = Request(
            f"{self.location}/git-upload-pack",
            method="POST",
            headers=_HEADERS | self.authorization,
            body=pack.command(command, arguments),
            meta={**meta, "download_slot": "git", "download_maxsize": _MOST_ANSWER_BYTES},
        )
        with suppress(DownloadFailed):
            if self._is_smooth:
                response = await self._downloads.send(request)
                if response.status == 200:
                    return response.body
                asked = retry_after(response)
                if response.status == 429 or asked is not None or b"rate limit" in response.body:
                    raise GitFailed("the rate limit is reached", asked)
        self._is_smooth = False
        raise pack.Unparsable
