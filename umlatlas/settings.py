"""Every setting. A flag or argument beats a UMLATLAS_* variable, which beats umlatlas.toml in the current folder."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, InitSettingsSource, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from umlatlas.errors import UsageError
from umlatlas.labels import UML, label_spelling

SETTINGS_FILE = Path("umlatlas.toml")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "umlatlas", name)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="UMLATLAS_", env_ignore_empty=True, frozen=True)

    data: Path = Path("atlas")
    keep: Annotated[tuple[str, ...], NoDecode] = ()
    model: Path | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    workers: int = Field(default_factory=usable_cores, ge=1, le=256)
    depth: int = Field(8, ge=0)
    max_pages: int = Field(10_000, ge=1)
    delay: float = Field(0.25, ge=0)
    forks: bool = False
    wikis: bool = False
    lfs: bool = False
    database_url: SecretStr | None = None
    files_url: str | None = None
    broker_url: SecretStr | None = None
    elasticsearch_url: SecretStr | None = None
    elasticsearch_api_key: SecretStr | None = None
    elasticsearch_ca: Path | None = None
    elasticsearch_index: str = Field("umlatlas", pattern=r"^[a-z0-9][a-z0-9_-]{0,99}$")
    web_token: SecretStr | None = None
    github_api_url: str = Field("https://api.github.com", pattern=r"^https?://[^/@\s]+")
    github_token: SecretStr | None = Field(
        default_factory=lambda: SecretStr(token) if (token := os.environ.get("GITHUB_TOKEN", "").strip()) else None
    )

    @field_validator("keep", mode="before")
    @classmethod
    def _split_types(cls, typed: Any) -> tuple[str, ...]:
        lists = typed if isinstance(typed, list | tuple | set) else [typed]
        return tuple(label_spelling(name) for names in lists for name in str(names).split(",") if name.strip())

    @field_validator("data", "model", "elasticsearch_ca", mode="before")
    @classmethod
    def _absolute(cls, path: Any) -> Any:
        return Path(path).expanduser().resolve() if isinstance(path, str | Path) else path

    @field_validator("files_url")
    @classmethod
    def _bucket_or_folder(cls, place: str | None) -> str | None:
        if place is None or place.startswith("s3://"):
            return place
        if "://" in (folder := place.removeprefix("file://")):
            raise ValueError("give s3://bucket/prefix or a folder")
        return str(Path(folder).expanduser().resolve())

    @field_validator("database_url", "broker_url")
    @classmethod
    def _known_server(cls, url: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        start = "postgres" if info.field_name == "database_url" else "redis"
        if url and not url.get_secret_value().startswith(start):
            raise ValueError(f"the URL must start with {start}")
        return url

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        text = SETTINGS_FILE.read_text(encoding="utf-8-sig") if SETTINGS_FILE.is_file() else ""
        return init_settings, env_settings, InitSettingsSource(settings_cls, tomllib.loads(text))

    @property
    def kept_types(self) -> frozenset[str]:
        return frozenset((*UML, *self.keep))

    @property
    def github_url(self) -> str:
        """Where the repositories of the GitHub that `github_api_url` names are cloned and shown."""
        api = urlsplit(self.github_api_url)
        return f"{api.scheme}://{api.netloc.removeprefix('api.')}".lower()


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{SETTINGS_FILE} is not TOML in UTF-8: {error}") from error
    except ValidationError as error:
        problems = (
            f"{each['loc'][0]}: {'there is no such setting' if each['type'] == 'extra_forbidden' else each['msg']}"
            for each in error.errors()
        )
        raise UsageError(f"Bad setting. {'; '.join(problems)}. See docs/settings.md.") from None
