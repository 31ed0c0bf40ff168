"""The commits of a repository on this machine, read with git."""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from umlatlas.errors import AtlasError, UsageError

_TRAILER_OR_LINK = re.compile(r"^(?:[\w-]+-by|change-id|git-svn-id|cc):.*$|https?://[!-~]+", re.I | re.M)
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE")
_ENVIRONMENT = {"LC_ALL": "C", "GIT_ALLOW_PROTOCOL": ""}
"""With no protocol allowed, a partial clone cannot start to download what it lacks, commit by commit."""
_LOG = (
    *("-c", "log.showRoot=false"),  # a first commit, or the cut of a shallow clone, adds everything
    *("log", "--no-merges", "--date-order", "--no-show-signature", "--no-relative", "--encoding=UTF-8"),
    *("-z", "--name-status", "--format=%x00%h %cs %B"),
)


@dataclass(frozen=True)
class Commit:
    id: str
    date: str
    message: str
    paths: list[str]
    renamed: dict[str, str]
    """The new path of each file that was moved, by its old one."""


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.subfolder = self._git("rev-parse", "--show-prefix").removesuffix("\n")
        """Where `folder` lies in its working tree."""

    def files(self) -> list[str]:
        return self._git("ls-tree", "-r", "-z", "--name-only", "--full-tree", "HEAD").split("\0")[:-1]

    def commits(self, most: int) -> Iterator[Commit]:
        """Newest first."""
        wanted = f"--max-count={most}", "HEAD", "--"
        try:
            log = self._git(*_LOG, "--find-renames", *wanted)
        except AtlasError:  # a partial clone lacks the contents that show a file to be moved and edited
            log = self._git(*_LOG, "--find-renames=100%", *wanted)
        fields = iter(log.split("\0")[1:])
        for heading in fields:
            name, date, message = heading.split(" ", 2)
            commit = Commit(name, date, " ".join(_TRAILER_OR_LINK.sub("", message).split()), [], {})
            while status := next(fields).strip():
                path = next(fields)
                if status.startswith("R"):
                    commit.renamed[path] = next(fields)
                if status != "R100":
                    commit.paths.append(commit.renamed.get(path, path))
            yield commit

    def _git(self, *arguments: str) -> str:
        environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
        try:
            done = subprocess.run(
                ["git", "-C", self.folder, *arguments], capture_output=True, env=environment | _ENVIRONMENT
            )
        except FileNotFoundError as error:
            raise AtlasError("git is not installed. Install it, or give a CSV file of changes.") from error
        complaint = done.stderr.decode(errors="replace").strip()
        if not done.returncode:
            return done.stdout.decode(errors="replace")
        if "not a git repository" in complaint:
            raise UsageError(f"{self.folder} is not a git repository. Give a repository or a CSV file of changes.")
        if "Not a valid object name HEAD" in complaint:
            raise UsageError(f"{self.folder} has no commits on its current branch. Check out one that has the history.")
        raise AtlasError(f"Cannot read {self.folder}. git says: {complaint}")


def with_present_paths(commits: Iterator[Commit]) -> Iterator[Commit]:
    """Newest first, each file under the name that later commits gave it."""
    present: dict[str, str] = {}
    for commit in commits:
        yield replace(commit, paths=[present.get(path, path) for path in commit.paths])
        present |= {old: present.get(new, new) for old, new in commit.renamed.items()}
