"""What a typed source names: a folder, a git repository, a web site, or a list of repositories on GitHub."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal
from urllib.parse import SplitResult, parse_qs, quote, unquote, unquote_to_bytes, urlsplit

from umlatlas.errors import UsageError
from umlatlas.imaging.formats import printable
from umlatlas.settings import Settings

Kind = Literal["folder", "git", "web", "listing"]
WHOLE = ""
MAX_ADDRESS = 2000
"""PostgreSQL cannot index much longer texts."""

_OWNER_NAME = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.+$)[\w.-]+/?", re.ASCII)
_SCP_STYLE = re.compile(r"(\w[\w.-]*)@(\w[\w.-]*):(.+)")
_BARE_SITE = re.compile(r"(www\.[\w.-]+|github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)(/.*)?")
_LISTING = re.compile(r"(org|user|search|all):(.*)", re.IGNORECASE)
_LISTED = {
    "org": (r"[\w-]+", "an organisation's name"),
    "user": (r"[\w-]+", "a user's name"),
    "search": (r".+", "a query"),
    "all": (r"\d{0,15}(\.\.\d{1,15})?", "nothing, a repository id to start after, or ID..ID"),
}
_GITHUB_PATH = re.compile(r"/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/(?:tree|blob|raw|commit)/(.+?))?/*", re.ASCII)
_GITHUB_ALIASES = (  # other addresses of a repository or a file, and the usual one
    (r"raw\.githubusercontent\.com/([^/]+/[^/]+)/(.+)", r"github.com/\1/blob/\2"),
    (r"api\.github\.com/repos/([^/]+/[^/]+)", r"github.com/\1"),
)
_GITHUB_LISTINGS = (
    (r"/topics/([\w-]+)", r"search:topic:\1"),
    (r"/orgs/([\w-]+)(/repositories)?", r"org:\1"),
    (r"/([\w-]+)", r"org:\1"),
)
_GIT_LINK = re.compile(r"(git\+.+)@([0-9a-f]{40}|[0-9a-f]{64})#(.+)")
_FILE_PAGE = re.compile(
    r"((https?://[^/@]+/.+?)/(?:-/blob|blob|src/commit|src))/([0-9a-f]{40}|[0-9a-f]{64})/([^#?]+)([#?].*)?"
)
_FILE_PAGES = {"github.com": "blob", "gitlab.com": "-/blob", "codeberg.org": "src/commit", "bitbucket.org": "src"}


@dataclass(frozen=True, slots=True)
class Source:
    kind: Kind
    location: str
    """Holds no credentials, so it may be stored and shown."""
    within: tuple[str, ...] = (WHOLE,)
    """For a repository, each `REF` or `REF/PATH` that is wanted, as GitHub's URLs give them."""
    file_pages: str = ""
    """For a repository on a known forge, what its file pages start with."""
    repository: str = ""
    """For a repository or its wiki on the GitHub in the settings, the repository's URL in lower case."""
    credentials: str | None = field(default=None, repr=False)

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.file_pages.lower() or self.location.rstrip('/')}"

    @property
    def is_wiki(self) -> bool:
        return bool(self.repository) and not self.file_pages

    @property
    def wiki(self) -> "Source":
        return Source("git", f"{self.repository}.wiki.git", repository=self.repository, credentials=self.credentials)

    def pinned_link(self, commit: str, path: bytes | str) -> str:
        if self.file_pages:
            return f"{self.file_pages}/{commit}/{quote(path)}"
        return f"git+{self.location}@{commit}#{quote(path)}"

    def secret(self, settings: Settings) -> str | None:
        """As USER:PASSWORD."""
        if not self.credentials and settings.github_token and self.repository.startswith(f"{settings.github_url}/"):
            return f"x-access-token:{settings.github_token.get_secret_value()}"
        return self.credentials

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("kind", "location", "within", "file_pages", "repository")}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Source":
        return replace(cls(**stored), within=tuple(stored["within"]))


def github_source(full_name: str, settings: Settings) -> Source:
    location = f"{settings.github_url}/{full_name}"
    return Source("git", location, file_pages=f"{location}/blob", repository=location.lower())


def merged(sources: Iterable[Source]) -> list[Source]:
    """One for each place, in order, so that many files of one repository cost one visit."""
    first: dict[str, Source] = {}
    parts: dict[str, dict[str, None]] = {}
    for source in sources:
        first.setdefault(source.key, source)
        parts.setdefault(source.key, {}).update(dict.fromkeys(source.within))
    return [replace(source, within=tuple(parts[key])) for key, source in first.items()]


def is_remote(text: str) -> bool:
    return "://" in text or any(form.fullmatch(text) for form in (_OWNER_NAME, _BARE_SITE, _SCP_STYLE, _LISTING))


def parse_source(typed: str, settings: Settings) -> Source:
    text = typed.strip()
    if not text:
        raise UsageError("A source is empty. Give a folder, owner/name or a URL.")
    if len(text) > MAX_ADDRESS:
        raise UsageError(f"{text[:60]}... is longer than {MAX_ADDRESS:,} characters. Give a shorter address.")
    if listing := _LISTING.fullmatch(text):
        return _listing(listing[1].lower(), " ".join(listing[2].split()))
    if "://" not in text:
        if path := _existing(typed) or _existing(text):
            return _local(path)
        if _OWNER_NAME.fullmatch(text):
            return github_source(text.rstrip("/").removesuffix(".git"), settings)
        if scp := _SCP_STYLE.fullmatch(text):
            forge = scp[2] in _FILE_PAGES and f"https://{scp[2]}/{scp[3].removesuffix('.git')}/{_FILE_PAGES[scp[2]]}"
            return Source("git", text, file_pages=forge or "")
        if not _BARE_SITE.fullmatch(text):
            return Source("folder", str(Path(text).absolute()))  # reported as missing when its turn comes
        text = f"https://{text}"
    try:
        url = urlsplit(text.removeprefix("git+"))
        url.port  # noqa: B018 - reading it is what checks it
    except ValueError as error:
        raise UsageError(f"{typed} is not a valid URL: {error}. Copy it again from the browser.") from error
    return _remote(url, text.startswith("git+"), settings)


def source_of_link(link: str, settings: Settings) -> Source:
    """The way back from `Source.pinned_link`. Any other link is taken as if it were typed."""
    if found := _GIT_LINK.fullmatch(link):
        address = found[1].removeprefix("git+") if _SCP_STYLE.fullmatch(found[1].removeprefix("git+")) else found[1]
        return replace(parse_source(address, settings), within=(f"{found[2]}/{printable(unquote_to_bytes(found[3]))}",))
    if found := _FILE_PAGE.fullmatch(link):
        repository, path = parse_source(f"git+{found[2]}", settings), printable(unquote_to_bytes(found[4]))
        return replace(repository, within=(f"{found[3]}/{path}",), file_pages=repository.file_pages or found[1])
    return parse_source(link, settings)


def _listing(prefix: str, what: str) -> Source:
    form, description = _LISTED[prefix]
    if not re.fullmatch(form, what, re.ASCII):
        raise UsageError(f"After {prefix}: comes {description}, not {what!r}.")
    return Source("listing", f"{prefix}:{what if prefix == 'search' else what.lower()}")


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
    forge, path = host.removeprefix("www."), url.path.rstrip("/")
    if source := _on_github(forge + path, url.query, settings):
        return replace(source, credentials=credentials)
    if forge in _FILE_PAGES and (path.count("/") == 2 or path.endswith(".git")):
        repository = f"https://{forge}{path.removesuffix('.git')}"
        return Source(
            "git", f"{repository}.git", file_pages=f"{repository}/{_FILE_PAGES[forge]}", credentials=credentials
        )
    if is_git or path.endswith(".git"):
        return Source("git", f"{url.scheme}://{host}{path}", credentials=credentials)
    if credentials:
        raise UsageError(f"The URL for {host} holds a password. Sites that need one cannot be crawled.")
    return Source("web", url._replace(netloc=host, path=url.path or "/", fragment="").geturl())


def _on_github(address: str, query: str, settings: Settings) -> Source | None:
    address = next(
        (found.expand(usual) for form, usual in _GITHUB_ALIASES if (found := re.fullmatch(form, address))), address
    )
    host, slash, path = address.partition("/")
    is_ours, path = host == urlsplit(settings.github_url).netloc, slash + path
    if not is_ours and host != "github.com":
        return None
    if is_ours and path == "/search" and (words := parse_qs(query).get("q")):
        return _listing("search", words[0])
    for form, listing in _GITHUB_LISTINGS if is_ours else ():
        if found := re.fullmatch(form, path, re.ASCII):
            return parse_source(found.expand(listing), settings)
    if is_ours and (wiki := re.fullmatch(r"/([\w.-]+/[\w.-]+)(/wiki(/.*)?|\.wiki(\.git)?)", path, re.ASCII)):
        return github_source(wiki[1], settings).wiki
    if found := _GITHUB_PATH.fullmatch(path):
        elsewhere = Source("git", f"https://github.com/{found[1]}", file_pages=f"https://github.com/{found[1]}/blob")
        return replace(
            github_source(found[1], settings) if is_ours else elsewhere, within=(unquote(found[2] or WHOLE),)
        )
    if host == "github.com" and not re.match(r"/(user-attachments|[^/]+/[^/]+)/assets/", path):
        raise UsageError(f"github.com{path} is not a repository. Give owner/name, or a /tree/ or /blob/ URL.")
    return None
