"""A project's past changes, from a CSV file or from git."""

from functools import cache
from pathlib import Path

from umlatlas.errors import UsageError
from umlatlas.impact.changes import Change, read_changes
from umlatlas.impact.commits import Repository, with_present_paths
from umlatlas.impact.components import ComponentOf, by_depth, by_layout, by_mapping, folder_path

_NEWEST = 30_000
_NEVER_SWEEPING = 8
_SWEEPING_SHARE = 0.25


def read_history(
    source: Path | str,
    *,
    under: str | None = None,
    depth: int | None = None,
    mapping: Path | str | None = None,
    newest: int | None = None,
) -> list[Change]:
    """Oldest first, from the `newest` rows or commits. The other options say what a repository's components are."""
    source, newest = Path(source), _NEWEST if newest is None else newest
    if newest < 1 or (depth is not None and depth < 1):
        raise UsageError("--depth and --newest must be at least 1.")
    if depth and mapping:
        raise UsageError("Give --depth or --mapping, not both.")
    if not source.exists():
        raise UsageError(f"{source} does not exist. Give a CSV file or a local repository; clone a remote one first.")
    if source.is_dir():
        component_of = by_mapping(Path(mapping)) if mapping else by_depth(depth) if depth else None
        return _from_git(Repository(source), under or "", component_of, newest)
    if under or depth or mapping:
        raise UsageError("--under, --depth and --mapping are for a repository. A CSV file names its own components.")
    return read_changes(source)[-newest:]


def _from_git(repository: Repository, under: str, component_of: ComponentOf | None, newest: int) -> list[Change]:
    root = folder_path(f"{repository.subfolder}/{under}")
    prefix = f"{root}/" if root else ""

    def within(paths: list[str]) -> list[str]:
        return [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]

    files = within(repository.files())
    if not files:
        raise UsageError(f"The newest commit of {repository.folder} has no files in {root or 'it'}. Check --under.")
    commits = [(commit, within(commit.paths)) for commit in with_present_paths(repository.commits(newest))]
    named = cache(component_of or by_layout(path for _, paths in commits for path in paths))
    present = set(map(named, files)) - {""}
    if not present:
        raise UsageError(f"The mapping gives no file a component. Its paths should read like {files[-1]}.")
    # A commit that reformats or relicenses everything says nothing about where a request leads.
    widest = max(_NEVER_SWEEPING, _SWEEPING_SHARE * len(present))
    changes = [
        Change(commit.message, tuple(sorted(components)), commit.date, commit.id)
        for commit, paths in reversed(commits)
        if 0 < len(components := present.intersection(map(named, paths))) <= widest and commit.message
    ]
    if not changes:
        remedy = "If the clone is shallow, run `git fetch --unshallow` in it."
        raise UsageError(f"No commit of {repository.folder} after its first changes a component. {remedy}")
    return changes
