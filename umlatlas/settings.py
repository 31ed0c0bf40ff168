"""Every setting. A flag or argument beats a UMLATLAS_* variable, which beats umlatlas.toml in the current folder.

`Settings` is a plain dataclass, so that a crawl's process can receive one without waiting for pydantic.
"""
# ruff: noqa: RUF009 - `_setting` returns a `field`

import logging
import os
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from umlatlas.errors import UsageError
from umlatlas.labels import UML, did_you_mean, label_spelling

SETTINGS_FILE = Path("umlatlas.toml")
_PREFIX = "UMLATLAS_"


@dataclass(frozen=True)
class Secret:
    """A text that no log or traceback shows."""

    _text: str = field(repr=False)

    def get_secret_value(self) -> str:
        return self._text


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "umlatlas", name)


def _text(given: object) -> str:
    if not isinstance(given, str | os.PathLike):
        raise ValueError("it should be a text in quotes")
    return os.fspath(given)


def _absolute(given: object) -> Path:
    return Path(os.path.realpath(os.path.expanduser(_text(given))))  # noqa: PTH111 - Path's raises for an unknown user


def _types(given: object) -> tuple[str, ...]:
    lists = given if isinstance(given, list | tuple | set) else [given]
    return tuple(label_spelling(name) for names in lists for name in _text(names).split(",") if name.strip())


def _bucket_or_folder(given: object) -> str:
    if (place := _text(given)).startswith("s3://"):
        return place
    if "://" in (folder := place.removeprefix("file://")):
        raise ValueError("it should be s3://bucket/prefix or a folder")
    return str(_absolute(folder))


def _matching(pattern: str, in_words: str, fold: Callable[[str], str] = str) -> Callable[[object], str]:
    def read(given: object) -> str:
        if not re.fullmatch(pattern, text := fold(_text(given).strip())):
            raise ValueError(f"it should be {in_words}")
        return text

    return read


def _secret(start: str = "") -> Callable[[object], Secret]:
    def read(given: object) -> Secret:
        text = given.get_secret_value() if isinstance(given, Secret) else _text(given).strip()
        if not text.startswith(start):
            raise ValueError(f"the URL must start with {start}")
        return Secret(text)

    return read


def _setting(default: Any, about: str, shown: str = "", read: Callable[[Any], Any] | None = None, **limits: Any) -> Any:
    """`shown` is the default in words. Without `read`, pydantic checks a value against its type and the `limits`."""
    facts = {"about": about, "shown": shown or str(default or ""), "read": read, "limits": limits}
    return field(default_factory=default if callable(default) else lambda: default, metadata=facts)


@dataclass(frozen=True)
class Settings:
    data: Path = _setting(lambda: _absolute("atlas"), "The atlas's folder.", "./atlas", _absolute)
    keep: tuple[str, ...] = _setting((), "Types to keep besides UML, such as er or istar.", read=_types)
    model: Path | None = _setting(None, "A model that `train` wrote.", "the shipped one", _absolute)
    device: Literal["auto", "cpu", "cuda"] = _setting(
        "auto",
        "Where the network runs: auto, cpu or cuda.",
        read=_matching("auto|cpu|cuda", "auto, cpu or cuda", str.lower),
    )
    workers: int = _setting(usable_cores, "Decoder processes, of 300 to 500 MB each.", "one a core", ge=1, le=256)
    depth: int = _setting(8, "Links to follow from a site's start page.", ge=0)
    max_pages: int = _setting(10_000, "Pages to read on one site.", ge=1)
    delay: float = _setting(
        0.25, "Seconds between requests to one host, other than this machine.", ge=0, allow_inf_nan=False
    )
    forks: bool = _setting(False, "Also take the forks in GitHub's lists.")
    wikis: bool = _setting(False, "Also take each GitHub repository's wiki.")
    lfs: bool = _setting(False, "Also fetch from Git LFS, which spends the owner's bandwidth.")
    database_url: Secret | None = _setting(None, "PostgreSQL, for the catalog.", "SQLite", _secret("postgres"))
    files_url: str | None = _setting(
        None, "s3://bucket/prefix or a folder, for the pictures' files.", "in the atlas", _bucket_or_folder
    )
    broker_url: Secret | None = _setting(None, "Redis, which hands work to a cluster.", read=_secret("redis"))
    elasticsearch_url: Secret | None = _setting(None, "Elasticsearch, for search.", "the embedded index", _secret())
    elasticsearch_api_key: Secret | None = _setting(None, "An API key for Elasticsearch.", read=_secret())
    elasticsearch_ca: Path | None = _setting(None, "The certificate that signs Elasticsearch's own.", read=_absolute)
    elasticsearch_index: str = _setting(
        "umlatlas",
        "What the atlas's index is called in Elasticsearch.",
        read=_matching("[a-z0-9][a-z0-9_-]{0,99}", "up to 100 small letters, digits, - and _"),
    )
    web_token: Secret | None = _setting(
        None, "Lets its holder use the web page in full from another machine.", read=_secret()
    )
    github_api_url: str = _setting(
        "https://api.github.com",
        "GitHub's API. With https://HOST/api/v3, owner/name is cloned from https://HOST.",
        read=_matching(r"https?://[^/@\s]+(/\S*)?", "a URL such as https://HOST/api/v3, with no password"),
    )
    github_token: Secret | None = _setting(
        lambda: Secret(token) if (token := os.environ.get("GITHUB_TOKEN", "").strip()) else None,
        "For private repositories, and the API's larger quota.",
        "the variable GITHUB_TOKEN",
        _secret(),
    )

    @property
    def kept_types(self) -> frozenset[str]:
        return frozenset((*UML, *self.keep))

    @property
    def github_url(self) -> str:
        """Where the repositories of the GitHub that `github_api_url` names are cloned and shown."""
        api = urlsplit(self.github_api_url)
        return f"{api.scheme}://{api.netloc.removeprefix('api.')}".lower()


_FIELDS = {each.name: each for each in fields(Settings)}


def described(name: str) -> tuple[str, str]:
    """What a setting means, and its default in words."""
    facts = _FIELDS[name].metadata
    return facts["about"], facts["shown"]


def load_settings(**overrides: Any) -> Settings:
    given = (*_in_file(), *_in_environment(), *((name, name, value) for name, value in overrides.items()))
    chosen = {name: (origin, value) for name, origin, value in given if value is not None and str(value).strip()}
    return Settings(**{name: _checked(name, origin, value) for name, (origin, value) in chosen.items()})


def _in_file() -> Iterator[tuple[str, str, Any]]:
    try:
        table = tomllib.loads(SETTINGS_FILE.read_text(encoding="utf-8-sig") if SETTINGS_FILE.is_file() else "")
    except UnicodeDecodeError as error:
        raise UsageError(f"{SETTINGS_FILE} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        form = 'Write each line as name = "text", name = 8 or name = true.'
        raise UsageError(f"{SETTINGS_FILE} is not TOML: {error}. {form}") from error
    for key, value in table.items():
        if isinstance(value, dict):
            raise UsageError(f"{SETTINGS_FILE} has no sections. Remove the line [{key}].")
        yield label_spelling(key), f"{key} in {SETTINGS_FILE}", value


def _in_environment() -> Iterator[tuple[str, str, Any]]:
    for variable, value in os.environ.items():
        if not variable.upper().startswith(_PREFIX):
            continue
        if (name := variable[len(_PREFIX) :].lower()) in _FIELDS:
            yield name, variable, value.strip()
        elif hint := did_you_mean(variable, [_PREFIX + each.upper() for each in _FIELDS], likeness=0.85):
            # Not refused: Kubernetes, for one, sets such variables after the names of services.
            logging.getLogger(__name__).warning("Warning: %s is no setting, and is ignored.%s", variable, hint)


def _checked(name: str, origin: str, value: Any) -> Any:
    if not (setting := _FIELDS.get(name)):
        hint = did_you_mean(name, _FIELDS) or f" The settings are: {', '.join(_FIELDS)}."
        raise UsageError(f"{origin}: there is no such setting.{hint}")
    if read := setting.metadata["read"]:
        try:
            return read(value)
        except ValueError as error:
            raise UsageError(f"Bad setting {origin}: {error}.") from None  # without the value, which may be secret
    from pydantic import Field, TypeAdapter, ValidationError

    limited: Any = Annotated[setting.type, Field(**setting.metadata["limits"])]
    try:
        return TypeAdapter(limited).validate_python(value)
    except ValidationError as error:
        raise UsageError(
            f"Bad setting {origin}: {value!r}. {error.errors()[0]['msg'].replace('Input', 'It')}."
        ) from None
