"""Short names for where a picture came from, and whose it is."""

from urllib.parse import unquote, urlsplit

from umlatlas.catalog.removals import address_key


def is_local(location: str) -> bool:
    return location.startswith(("/", "file:"))


def short_name(location: str, is_repository: bool) -> str:
    """`owner/[subgroups/]name` for a remote repository, the host for a site, or else the path; in lower case."""
    location = location.casefold().rstrip("/")
    if is_local(location):
        return unquote(location.removeprefix("file://"))
    if is_repository:
        address = address_key(location)
        return address.partition("/")[2] if address.count("/") > 1 else address
    return urlsplit(location).netloc.removeprefix("www.")


def owner_of(location: str, is_repository: bool) -> str:
    """The account or top group on a forge, whose pages count with it; a host; a local repository; or nothing."""
    name = short_name(location, is_repository)
    if is_local(location):
        return name if is_repository else ""
    return name.partition("/")[0].removesuffix(".github.io").removesuffix(".gitlab.io")
