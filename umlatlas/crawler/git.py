"""git as a transport: the trees of one commit, then only the blobs that are wanted."""

import asyncio
import base64
import os
import re
import shutil
import signal
from collections.abc import AsyncGenerator, AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path

from umlatlas.crawler.sources import WHOLE
from umlatlas.errors import AGAIN, IF_FULL, AtlasError, UnreadableSource, disk_failures
from umlatlas.imaging.formats import MAX_BYTES

SECONDS_PER_STEP = 3600
MOST_GIBIBYTES = 16
_MOST_LISTING_BYTES = 256 * 2**20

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
    "core.fsync": "none",
    "pack.threads": "1",
    "remote.origin.promisor": "true",
    "remote.origin.partialclonefilter": "blob:none",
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
# A transfer has a session of its own, which a kill of ours misses. So a watcher ends it once the pipe $0 is closed.
_GUARDED = f"""ulimit -f {MOST_GIBIBYTES * 2**21}
{{ read -r _; kill -KILL 0; }} <"$0" >/dev/null 2>&1 &
git "$@"; status=$?
kill $!; wait 2>/dev/null; exit $status"""
_MISSING = re.compile(
    r"could not read (Username|Password)|Authentication failed|repository .*not found|not appear to be a git",
    re.IGNORECASE,
)
_OFFLINE = re.compile(r"Could not resolve|Failed to connect|Couldn't connect", re.IGNORECASE)
_CUT_OFF = re.compile(
    r"early EOF|RPC failed|unexpected disconnect|Connection reset|Empty reply|too slow|timed out|bytes (remain|miss)"
)


class GitFailed(UnreadableSource):
    def __init__(self, complaint: str, retry_after: float | None = None) -> None:
        self.retry_after = retry_after
        status = re.search(r"(?:returned error:|RPC failed; HTTP) (\d{3})", complaint)
        self.status = 429 if "rate limit" in complaint.lower() else int(status[1]) if status else 0
        self.is_offline = _OFFLINE.search(complaint) is not None
        self.may_pass = self.status >= 500 or (not self.status and _CUT_OFF.search(complaint) is not None)
        self.complaint = complaint
        lines = [line for line in complaint.splitlines() if line.strip() and not line.startswith("warning:")]
        said = re.sub("^(fatal|remote): ", "", lines[0]) if lines else "nothing"
        if _MISSING.search(complaint):
            cause = "no such repository or local folder (a private repository on GitHub needs GITHUB_TOKEN)"
            super().__init__(cause, "missing")
        elif self.status in (403, 451):
            super().__init__(f"access is blocked: {said}", "blocked")
        elif self.may_pass and not self.status:
            super().__init__(f"the transfer was cut off or too slow. git says: {said}")
        else:
            super().__init__(f"git says: {said}")


class Repository:
    def __init__(self, location: str, secret: str | None, scratch: Path, follows_redirects: bool = False) -> None:
        """After a redirect git would send the secret to the new host too, so by default it follows none."""
        self.location, self.secret, self._scratch = location, secret, scratch
        self._follows_redirects, self._is_sha256 = follows_redirects, False

    @property
    def authorization(self) -> dict[str, str]:
        if not self.secret:
            return {}
        pair = self.secret if ":" in self.secret else f"{self.secret}:"
        return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}

    async def resolve(self, parts: Iterable[str] = (WHOLE,)) -> dict[str, tuple[str, str] | None]:
        """The commit and the path in it that each of `Source.within` names; None if there is no such branch."""
        pinned = {part: re.fullmatch(r"([0-9a-f]{40}|[0-9a-f]{64})(?:/(.*))?", part) for part in parts}
        refs = {} if all(pinned.values()) else await self.commits(only_head=list(pinned) == [WHOLE])
        commits = {re.sub(r"^refs/(heads|tags)/|\^\{\}$", "", name): commit for name, commit in refs.items()}
        return {
            part: (found[1], found[2] or "") if found else _located(part, commits) for part, found in pinned.items()
        }

    async def commits(self, only_head: bool) -> dict[str, str]:
        """By the name of each ref. The program cannot ask for HEAD alone."""
        listed = await self._run("ls-remote", "origin", "HEAD", "refs/heads/*", "refs/tags/*")
        lines = (line.decode(errors="replace").split("\t") for line in listed.splitlines())
        return {name: commit for commit, name in lines}

    async def fetch_head(self) -> str | None:
        """The default branch's trees, in one request fewer than `resolve` and `fetch_trees` take."""
        self._start_afresh()
        try:
            await self._run(*_FETCH, "--depth=1", "origin", "HEAD:refs/wanted")
        except GitFailed as error:
            if "couldn't find remote ref" in error.complaint:
                return None
            raise
        return (self._scratch / "refs/wanted").read_text().strip()

    async def fetch_trees(self, commit: str) -> None:
        self._is_sha256 = len(commit) == 64
        self._start_afresh()
        await self._run(*_FETCH, "--depth=1", "origin", commit)

    async def files(self, commit: str) -> Iterable[tuple[bytes, str]]:
        """The path and blob id of each regular file."""
        listed = bytearray()
        async with self._process("ls-tree", "-r", "-z", commit) as process:
            assert process.stdout
            while chunk := await process.stdout.read(2**20):
                if len(listed) > _MOST_LISTING_BYTES:  # a few trees that repeat each other can name billions of files
                    raise UnreadableSource(f"the list of its files takes over {_MOST_LISTING_BYTES // 2**20} MiB")
                listed += chunk
            if await process.wait():
                raise GitFailed((await process.communicate())[1].decode(errors="replace"))
        entries = re.finditer(rb"(?:^|\0)100\d+ blob (\w+)\t([^\0]*)", listed)
        return ((bytes(entry[2]), entry[1].decode()) for entry in entries)

    async def fetch_blobs(self, blobs: Collection[str]) -> None:
        """In one request. What was fetched before is dropped, which bounds the space used."""
        self._start_afresh()
        await self._run(*_FETCH, "--stdin", "origin", given="".join(f"{blob}\n" for blob in blobs).encode())

    async def read(self, blobs: Collection[str]) -> AsyncGenerator[tuple[str, bytes | None], None]:
        """None stands for one that is too large."""
        async with self._process("cat-file", "--batch") as process:
            assert process.stdin and process.stdout
            process.stdin.write("".join(f"{blob}\n" for blob in blobs).encode())
            process.stdin.close()
            for blob in blobs:
                header = (await process.stdout.readline()).split()
                if len(header) != 3:
                    raise UnreadableSource(f"git did not deliver blob {blob}")
                left = size = int(header[2])
                while left > MAX_BYTES:
                    left -= len(await process.stdout.readexactly(2**20))
                data = await process.stdout.readexactly(left)
                await process.stdout.readline()
                yield blob, data if left == size else None
            await process.wait()

    def _start_afresh(self) -> None:
        """The least that git takes for a bare repository; `git init` would cost a process each time."""
        shutil.rmtree(self._scratch, ignore_errors=True)
        object_format = "sha256" if self._is_sha256 else "sha1"
        config = f"[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = {object_format}\n"
        with disk_failures(f"write to {self._scratch}"):
            for folder in ("objects", "refs"):
                (self._scratch / folder).mkdir(parents=True)
            (self._scratch / "HEAD").write_text("ref: refs/heads/none\n")
            (self._scratch / "config").write_text(config)

    async def _run(self, *arguments: str, given: bytes = b"") -> bytes:
        async with self._process(*arguments) as process:
            try:
                output, complaint = await asyncio.wait_for(process.communicate(given), SECONDS_PER_STEP)
            except TimeoutError as error:
                raise UnreadableSource(f"git took over {SECONDS_PER_STEP} s") from error
        if process.returncode == 127:
            raise AtlasError(f"git is not installed. Install it, and {AGAIN}")
        if process.returncode and b"No space left" in complaint and shutil.disk_usage(self._scratch).free < 2**24:
            raise AtlasError(f"Cannot write to {self._scratch}: No space left on device. {IF_FULL}")
        if process.returncode:
            raise GitFailed(complaint.decode(errors="replace"))
        return output

    @asynccontextmanager
    async def _process(self, *arguments: str) -> AsyncIterator[asyncio.subprocess.Process]:
        pipe, lifeline = asyncio.subprocess.PIPE, _lifeline()
        is_transfer = arguments[0] in ("fetch", "ls-remote")
        program = ["/bin/sh", "-c", _GUARDED, f"/dev/fd/{lifeline}"] if is_transfer else ["git"]
        process = await asyncio.create_subprocess_exec(
            *(*program, f"--git-dir={self._scratch}", *arguments),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=_environment(self._config()),
            start_new_session=True,  # no terminal to prompt on, and one group to kill
            pass_fds=[lifeline],
            limit=2**22,
        )
        try:
            yield process
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.communicate()

    def _config(self) -> dict[str, str]:
        redirects = "initial" if self._follows_redirects else "false"
        config = _CONFIG | {"remote.origin.url": self.location, "http.followRedirects": redirects}
        if self.location.startswith("file:"):
            config["remote.origin.uploadpack"] = "git -c uploadpack.allowFilter=true upload-pack"
        for name, value in self.authorization.items():
            config[f"http.{self.location}.extraHeader"] = f"{name}: {value}"
        return config


@cache
def _lifeline() -> int:
    """The reading end of a pipe that stays open for as long as this process lives."""
    return os.pipe()[0]


def _located(part: str, commits: dict[str, str]) -> tuple[str, str] | None:
    # A bare repository's HEAD may name a branch that was never pushed.
    head = next(filter(None, map(commits.get, ("HEAD", "main", "master", *commits))), None)
    if part == WHOLE:
        return (head, "") if head else None
    steps = re.sub("^refs/(heads|tags)/", "", part).split("/")
    for length in range(len(steps), 0, -1):  # a branch name may hold slashes
        if commit := commits.get("/".join(steps[:length])):
            return commit, "/".join(steps[length:])
    # Old lists say master, and GitHub's pages lead from there to what the default branch is called now.
    return (head, "/".join(steps[1:])) if head and steps[0] == "master" else None


def _environment(config: dict[str, str]) -> dict[str, str]:
    """Configuration by environment keeps a token out of argument lists and files. The user's proxy settings stay."""
    environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY} | _ENVIRONMENT
    taken = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(config.items(), taken):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment | {"GIT_CONFIG_COUNT": str(taken + len(config))}
