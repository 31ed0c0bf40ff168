"""Git LFS: the blob is a pointer, and a batch call says where the file is."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

from scrapy import Request

from umlatlas.crawler.downloads import NOT_A_CRAWL, DownloadFailed, Downloads
from umlatlas.crawler.git import Repository
from umlatlas.crawler.scope import is_requestable

NOT_ASKED_FOR = "a Git LFS pointer; --lfs fetches the file"
MOST_IN_A_BATCH = 100

_POINTER = re.compile(rb"version https://git-lfs\S+\s+(?:ext-.*+\s++)*+oid sha256:([0-9a-f]{64})\s+size (\d{1,15})\s*")
_MEDIA_TYPE = "application/vnd.git-lfs+json"


@dataclass(frozen=True)
class Pointer:
    oid: str
    """The file's SHA-256, and so its id in an atlas."""
    size: int


def pointer_in(blob: bytes) -> Pointer | None:
    found = _POINTER.fullmatch(blob)
    return Pointer(found[1].decode(), int(found[2])) if found else None


async def locate(pointers: list[Pointer], repository: Repository, downloads: Downloads) -> dict[str, Request | str]:
    """For each, the request that fetches it, or why there is none."""
    url = f"{repository.location.removesuffix('.git')}.git/info/lfs/objects/batch"
    headers = {"Accept": _MEDIA_TYPE, "Content-Type": _MEDIA_TYPE, **repository.authorization}
    body = json.dumps({"operation": "download", "objects": [vars(each) for each in pointers]})
    located: dict[str, Request | str] = {}
    try:
        if not is_requestable(url):
            raise DownloadFailed("only repositories on HTTP are supported")
        meta = {NOT_A_CRAWL: True, "dont_retry": True}
        response = await downloads.send(Request(url, method="POST", headers=headers, body=body, meta=meta))
        if response.status != 200:
            raise DownloadFailed(f"HTTP {response.status}")
        located, cause = {each["oid"]: _request(each) for each in json.loads(response.body)["objects"]}, "no answer"
    except DownloadFailed as error:
        cause = str(error)
    except (ValueError, KeyError, TypeError, AttributeError):
        cause = "its answer makes no sense"
    return {each.oid: located.get(each.oid, cause) for each in pointers}


def _request(answer: dict[str, Any]) -> Request | str:
    if error := answer.get("error"):
        return f"HTTP {error['code']}"
    download = answer["actions"]["download"]
    return Request(download["href"], headers=download.get("header"), meta={NOT_A_CRAWL: True})


async def fetch(pointer: Pointer, located: Request | str, downloads: Downloads) -> bytes:
    if isinstance(located, str):
        raise DownloadFailed(located)
    response = await downloads.send(located)
    if response.status != 200:
        raise DownloadFailed(f"HTTP {response.status}")
    if hashlib.sha256(response.body).hexdigest() != pointer.oid:
        raise DownloadFailed("the file is not the one that its pointer names")
    return response.body
