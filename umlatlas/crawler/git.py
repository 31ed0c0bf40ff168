"""git as a transport: the trees of one commit, then only the blobs that are wanted."""

import asyncio
import base64
import os
import re
import signal
from collections.abc import AsyncGenerator, AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from umlatlas.crawler.sources import Source
from umlatlas.errors import UnreadableSource

SECONDS_PER_STEP = 3600

_CONFIG = {
    "core.hooksPath": os.devnull,
    "credential.helper": "",
    "protocol.version": "2",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "http.lowSpeedLimit": "1000",
    "http.lowSpeedTime": "60",
    "fetch.negotiationAlgorithm": "noop",  # without it a fetch of blobs fails
    "fetch.unpackLimit": "1",
}
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    "LC_ALL": "C",
}
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none")
_REFUSED = re.compile(r"could not read (Username|Password)|Authentication failed|repository .*not found", re.IGNORECASE)


class Repository:
    def __init__(self, source: Source, scratch: Path) -> None:
        self._source, self._scratch = source, scratch
        config = _CONFIG | {
            "remote.origin.url": source.location,
            "remote.origin.promisor": "true",
            "remote.origin.partialclonefilter": "blob:none",
        }
        if source.location.startswith("file:"):
            config["remote.origin.uploadpack"] = "git -c uploadpack.allowFilter=true upload-pack"
        if source.credentials:
            secret = base64.b64encode(f"{source.credentials}{':' * (':' not in source.credentials)}".encode()).decode()
            config[f"http.{source.location}.extraHeader"] = f"Authorization: Basic {secret}"
        self._environment = _environment(config)

    async def resolve(self) -> tuple[str | None, str]:
        """The commit to crawl (None in an empty repository), and the path that the source is confined to."""
        if not (within := self._source.within):
            # A bare repository's HEAD may name a branch that was never pushed.
            commits = await self._commits("HEAD") or await self._commits("refs/heads/*")
            return next(filter(None, map(commits.get, ("HEAD", "main", "master", *commits))), None), ""
        if pinned := re.fullmatch(r"([0-9a-f]{40})(?:/(.*))?", within):
            return pinned[1], pinned[2] or ""
        commits = await self._commits("HEAD", "refs/heads/*", "refs/tags/*")
        within = re.sub("^refs/(heads|tags)/", "", within)
        for name in sorted(commits, key=len, reverse=True):  # a branch name may hold slashes
            if f"{within}/".startswith(f"{name}/"):
                return commits[name], within[len(name) + 1 :]
        raise UnreadableSource(f"it has no branch or tag {within.partition('/')[0]}")

    async def _commits(self, *patterns: str) -> dict[str, str]:
        listed = await self._run("ls-remote", "origin", *patterns)
        lines = (line.decode(errors="replace").split("\t") for line in listed.splitlines())
        return {re.sub(r"^refs/(heads|tags)/|\^\{\}$", "", name): commit for commit, name in lines}

    async def create(self, object_format: str = "sha1") -> None:
        await self._run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")

    async def list_files(self, commit: str, under: str) -> dict[bytes, str]:
        """Path to blob id, for regular files."""
        await self.create("sha1" if len(commit) == 40 else "sha256")
        await self._run(*_FETCH, "--depth=1", "origin", commit)
        listed = await self._run("--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", *filter(None, [under]))
        if under and not listed:
            raise UnreadableSource(f"it has no path {under}")
        entries = (entry.split(b"\t", 1) for entry in listed.split(b"\0") if entry.startswith(b"100"))
        return {path: about.split()[2].decode() for about, path in entries}

    async def fetch(self, blobs: Collection[str]) -> dict[str, int]:
        """One request for all of them. Returns their sizes."""
        if blobs:
            ids = "".join(f"{blob}\n" for blob in blobs).encode()
            await self._run(*_FETCH, "--stdin", "origin", given=ids)
        present = await self._run("cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objectsize)")
        return {blob: int(size) for blob, size in map(str.split, present.decode().splitlines()) if blob in blobs}

    async def read(self, blobs: Collection[str]) -> AsyncGenerator[tuple[str, bytes], None]:
        if not blobs:
            return
        async with self._process("cat-file", "--batch") as process:
            assert process.stdin and process.stdout
            for blob in blobs:
                process.stdin.write(f"{blob}\n".encode())
                header = (await process.stdout.readline()).split()
                if len(header) != 3:
                    raise UnreadableSource(f"git did not deliver blob {blob}")
                yield blob, (await process.stdout.readexactly(int(header[2]) + 1))[:-1]

    async def _run(self, *arguments: str, given: bytes = b"") -> bytes:
        async with self._process(*arguments) as process:
            try:
                output, complaint = await asyncio.wait_for(process.communicate(given), SECONDS_PER_STEP)
            except TimeoutError as error:
                raise UnreadableSource(f"git took over {SECONDS_PER_STEP} s") from error
        if process.returncode:
            raise UnreadableSource(_cause(complaint.decode(errors="replace")))
        return output

    @asynccontextmanager
    async def _process(self, *arguments: str) -> AsyncIterator[asyncio.subprocess.Process]:
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *("git", f"--git-dir={self._scratch}", *arguments),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=self._environment,
                start_new_session=True,  # no terminal to prompt on, and one group to kill
                limit=2**22,
            )
        except FileNotFoundError as error:
            raise UnreadableSource("git is not installed") from error
        try:
            yield process
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.communicate()


def _environment(config: dict[str, str]) -> dict[str, str]:
    """Configuration by environment keeps a token out of argument lists and files. The user's proxy settings stay."""
    environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY} | _ENVIRONMENT
    taken = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(config.items(), taken):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment | {"GIT_CONFIG_COUNT": str(taken + len(config))}


def _cause(complaint: str) -> str:
    if _REFUSED.search(complaint):
        return "no such repository or local folder (a private repository on GitHub needs GITHUB_TOKEN)"
    lines = [line for line in complaint.splitlines() if line.strip() and not line.startswith("warning:")]
    return f"git says: {lines[0].removeprefix('fatal: ') if lines else 'nothing'}"
