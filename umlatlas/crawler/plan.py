"""What a crawl is asked to do: as people give it, and made ready for a process."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from os import fspath
from pathlib import Path
from typing import Any, TypedDict

from umlatlas.crawler.lists import sources_in
from umlatlas.crawler.sources import Source, merged, source_of_link
from umlatlas.errors import UsageError
from umlatlas.labels import known_label
from umlatlas.records import StrPath
from umlatlas.settings import Settings

_SHAPING_SETTINGS = ("keep", "depth", "max_pages", "delay", "forks", "wikis", "lfs", "github_api_url")
_DURATION = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) {0,9}(d|h|m|s)(?:ays?|ours?|in(?:ute)?s?|ec(?:ond)?s?)? *")
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_LONGEST_TITLE = 200


class Plan(TypedDict, total=False):
    """The options of `crawl` that are not settings."""

    lists: StrPath | Iterable[StrPath] | None
    retry_failed: bool
    sample: int | None
    seed: int | None
    until: str | Iterable[str] | None
    max_time: str | float | None
    max_disk: str | int | None
    text: bool


@dataclass(frozen=True)
class Limits:
    until: dict[str, int] = field(default_factory=dict)
    seconds: float | None = None
    bytes: int | None = None
    reads_text: bool = False


@dataclass(frozen=True)
class Job:
    settings: Settings
    sources: list[Source] = field(default_factory=list)
    title: str = ""
    sample: int | None = None
    seed: int | None = None
    """With one, sources are visited in a random order."""
    limits: Limits = field(default_factory=Limits)
    schedule: str | None = None
    refetch: bool = False
    only: str | None = None
    """The collection of a manifest, whose files are the only ones to take."""
    shift_of: int | None = None
    """A worker's turn at this queued run."""


def job_for(settings: Settings, typed: Iterable[StrPath], plan: Plan) -> Job:
    typed, lists = [fspath(each) for each in typed], [Path(each).expanduser() for each in several(plan.get("lists"))]
    if not (typed or lists or plan.get("retry_failed")):
        raise UsageError("Name something to crawl: a folder, owner/name, org:NAME, search:QUERY, a URL or --from FILE.")
    named = [source_of_link(each, settings) for each in typed]
    sources = [*named, *(source for file in lists for source in sources_in(file, settings))]
    titles = [*(source.location for source in named), *(file.name for file in lists)]
    if plan.get("retry_failed"):
        sources += _failed_before(settings)
        titles.append("failed sources")
    return job_with(settings, sources, titles, plan)


def job_with(settings: Settings, sources: list[Source], titles: list[str], plan: Plan) -> Job:
    if unknown := set(plan) - Plan.__optional_keys__:
        raise TypeError(f"A crawl has no option {min(unknown)}. Settings, such as keep or wikis, go to Atlas().")
    sample, seed = plan.get("sample"), plan.get("seed")
    if sample is not None and sample < 1:
        raise UsageError(f"--sample takes a number of sources, from 1; not {sample}.")
    seed = 0 if sample and seed is None else seed
    if seed is not None and any(re.fullmatch(r"all:\d*", source.location) for source in sources):
        raise UsageError(
            "A random order needs the whole list first. Give all: a range of ids, such as all:1000..90000."
        )
    budgets = _seconds(plan.get("max_time")), _bytes(plan.get("max_disk"))
    limits = Limits(_counts(plan.get("until"), settings), *budgets, reads_text=plan.get("text", True))
    return Job(settings, merged(sources), " ".join(titles)[:_LONGEST_TITLE], sample, seed, limits)


def several(given: Any) -> list[Any]:
    return (
        [] if given is None else list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    )


def shaping_options(settings: Settings) -> dict[str, Any]:
    """The settings that decide what a crawl takes. They go with it to whichever process does the work."""
    return {name: getattr(settings, name) for name in _SHAPING_SETTINGS}


def shaped_by(options: dict[str, Any], own: Settings) -> Settings:
    changes: dict[str, Any] = {name: options[name] for name in _SHAPING_SETTINGS} | {"keep": tuple(options["keep"])}
    is_own_github = options["github_api_url"] == own.github_api_url
    return replace(own, **changes, github_token=own.github_token if is_own_github else None)


def _failed_before(settings: Settings) -> list[Source]:
    from contextlib import closing

    from umlatlas.catalog.opening import Catalog
    from umlatlas.catalog.sources import failed_sources

    with closing(Catalog(settings)) as catalog, catalog.reading() as connection:
        return [Source.from_json(each) for each in failed_sources(connection)]


def _counts(typed: str | Iterable[str] | None, settings: Settings) -> dict[str, int]:
    counts = {}
    for goal in (part for each in several(typed) for part in re.split(r",(?!\d)", str(each))):
        name, _, number = goal.rpartition("=")
        if not re.fullmatch(r"\d[\d,_]{0,15}", number.strip()):
            raise UsageError(f"--until takes a number, or a type and a number such as sequence=20000; not {goal!r}.")
        counts[name and known_label(name, sorted(settings.kept_types))] = int(re.sub(r"\D", "", number))
    return counts


def _seconds(typed: str | float | None) -> float | None:
    if not isinstance(typed, str):
        return typed
    text = typed.strip().lower()
    if not text or _DURATION.sub("", text):
        raise UsageError(f"--max-time takes a time with its unit, such as 90s, 45m, 2h30m or 3d; not {typed!r}.")
    return sum(float(number) * _SECONDS[unit] for number, unit in _DURATION.findall(text))


def _bytes(typed: str | int | None) -> int | None:
    if not isinstance(typed, str):
        return typed
    from pydantic import ByteSize, TypeAdapter, ValidationError

    try:
        if found := re.fullmatch(r"([\d.]{1,15} *[kmgt]i?)b?|\d{1,18} *b", typed.strip().lower()):
            return int(TypeAdapter(ByteSize).validate_python(f"{found[1]}b" if found[1] else found[0]))
    except ValidationError:
        pass
    raise UsageError(f"--max-disk takes a size with its unit, such as 500MB or 20GB; not {typed!r}.")
