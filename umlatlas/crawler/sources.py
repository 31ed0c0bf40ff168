"""What a typed source names: a folder, a git repository or a web site."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal
from urllib.parse import SplitResult, quote, unquote, urlsplit

from umlatlas.errors import UsageError
from umlatlas.settings import Settings

Kind = Literal["folder", "git", "web"]

_OWNER_NAME = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.+$)[\w.-]+/?", re.ASCII)
_SCP_STYLE = re.compile(r"(\w[\w.-]*)@(\w[\w.-]*):(.+)")
_BARE_SITE = re.compile(r"(www\.[\w.-]+|github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)(/.*)?")
_GITHUB_PATH = re.compile(r"/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/(?:tree|blob|raw|commit)/(.+?))?/*")
_FILE_PAGES = {"github.com": "blob", "gitlab.com": "-/blob", "codeberg.org": "src/commit", "bitbucket.org": "src"}


@dataclass(frozen=True)
class Source:
    kind: Kind
    location: str
    """Holds no credentials, so it may be stored and shown."""
    within: str = ""
    """For a repository, `REF` or `REF/PATH` as a GitHub URL gives it."""
    file_pages: str = ""
    """For a repository on a known forge, what its file pages start with."""
    credentials: str | None = field(default=None, repr=False)

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.file_pages.lower() or self.location.rstrip('/')}"

    def pinned_link(self, commit: str, path: bytes) -> str:
        if self.file_pages:
            return f"{self.file_pages}/{commit}/{quote(path)}"
        return f"git+{self.location}@{commit}#{quote(path)}"


def parse_source(typed: str, settings: Settings) -> Source:
    text = typed.strip()
    if not text:
        raise UsageError("A source is empty.")
    if "://" not in text:
        if path := _existing(typed) or _existing(text):
            return _local(path)
        if _OWNER_NAME.fullmatch(text):
            text = f"{settings.github_url}/{text}"
        elif _BARE_SITE.fullmatch(text):
            text = f"https://{text}"
        elif scp := _SCP_STYLE.fullmatch(text):
            forge = scp[2] in _FILE_PAGES and f"https://{scp[2]}/{scp[3].removesuffix('.git')}/{_FILE_PAGES[scp[2]]}"
            return Source("git", text, file_pages=forge or "")
        elif re.match(r"(org|user|search):", text):
            raise UsageError(f"{typed}: this version cannot list repositories on GitHub. Name them as owner/name.")
        else:
            return Source("folder", str(Path(text).absolute()))  # reported as missing when its turn comes
    try:
        url = urlsplit(text.removeprefix("git+"))
        url.port  # noqa: B018 - reading it is what checks it
    except ValueError as error:
        raise UsageError(f"{typed} is not a valid URL: {error}.") from error
    return _remote(url, text.startswith("git+"), settings)


def recorded_source(kind: str, location: str, revision: str | None, settings: Settings) -> Source:
    """A source from the catalog; a repository is taken at the commit that was last crawled."""
    source = parse_source(f"git+{location}" if kind == "git" and "://" in location else location, settings)
    return replace(source, within=revision.replace(":", "/", 1)) if revision else source


def _existing(text: str) -> Path | None:
    try:
        path = Path(text).expanduser()
        return path.resolve() if path.exists() else None
    except (OSError, RuntimeError, ValueError):
        return None


def _local(path: Path) -> Source:
    is_bare_repository = (path / "HEAD").is_file() and (path / "objects").is_dir()
    return _local_repository(path) if is_bare_repository else Source("folder", str(path))


def _local_repository(path: Path) -> Source:
    return Source("git", f"file://{quote(bytes(path), safe='/+')}")


def _remote(url: SplitResult, is_git: bool, settings: Settings) -> Source:
    if url.scheme == "file":
        place = Path(unquote(url.netloc.removeprefix("localhost") + url.path)).resolve()
        return _local_repository(place) if is_git or (place / ".git").exists() else _local(place)
    if url.scheme not in ("http", "https", "ssh", "git") or not url.hostname:
        raise UsageError(f"A URL must start with http, https, ssh, git or file, and name a host; not {url.scheme}://.")
    if url.scheme in ("ssh", "git"):
        return Source("git", url.geturl())

    userinfo, _, host = url.netloc.rpartition("@")
    credentials, host = unquote(userinfo) or None, host.lower()
    forge = host.removeprefix("www.")
    github = urlsplit(settings.github_url)
    if forge in (github.netloc, "github.com") and (found := _GITHUB_PATH.fullmatch(url.path)):
        is_ours = forge == github.netloc
        repository = f"{settings.github_url if is_ours else 'https://github.com'}/{found[1]}"
        if is_ours and settings.github_token and not credentials:
            credentials = f"x-access-token:{settings.github_token.get_secret_value()}"
        return Source("git", repository, unquote(found[2] or ""), f"{repository}/blob", credentials)
    if forge == "github.com":
        raise UsageError(f"github.com{url.path} is not a repository. Give owner/name, or a /tree/ or /blob/ URL.")

    path = url.path.rstrip("/")
    if forge in _FILE_PAGES and (path.count("/") == 2 or path.endswith(".git")):
        repository = f"https://{forge}{path.removesuffix('.git')}"
        return Source("git", f"{repository}.git", "", f"{repository}/{_FILE_PAGES[forge]}", credentials)
    if is_git or path.endswith(".git"):
        return Source("git", f"{url.scheme}://{host}{path}", credentials=credentials)
    if credentials:
        raise UsageError(f"The URL for {host} holds a password. Sites that need one cannot be crawled.")
    return Source("web", url._replace(netloc=host, path=url.path or "/", fragment="").geturl())
