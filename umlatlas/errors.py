"""The outcomes that callers are expected to handle."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

AGAIN = "run the same command again."
IF_FULL = f"Free some space on that disk, and {AGAIN}"
IF_READ_ONLY = "Get permission for that folder, or use one that you can write to."
_REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), IF_FULL),
    **dict.fromkeys((errno.EROFS, errno.EACCES, errno.EPERM), IF_READ_ONLY),
    **dict.fromkeys((errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENOENT, errno.ENAMETOOLONG), "Check the path."),
}


class AtlasError(Exception):
    """The work failed. The message names the cause, and says what to do."""


class UsageError(AtlasError):
    """The call itself was wrong, and nothing was done."""


class NotFound(AtlasError):
    """The atlas has no such record."""


class NothingToExport(AtlasError):
    """No diagram is left after the filters."""


class IndexUnavailable(AtlasError):
    """The search server is down or refuses. The catalog keeps what it has missed."""


class UnreadableImage(AtlasError):
    """A file is not a picture that can be shown."""


class NoModel(AtlasError):
    """A picture holds no class diagram or iStar model."""


class UnreadableSource(AtlasError):
    """A folder, repository or site could not be read."""

    def __init__(self, cause: str, state: str = "failed") -> None:
        """`state` is how the source goes on record: failed, missing, blocked or incomplete."""
        super().__init__(cause)
        self.state = state


@contextmanager
def disk_failures(doing: str) -> Iterator[None]:
    """`doing` goes on from "Cannot", as in "write to FOLDER"."""
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, f"Mend that, and {AGAIN}")
        named = f" ({error.filename})" if error.filename and str(error.filename) not in doing else ""
        raise AtlasError(f"Cannot {doing}: {error.strerror or error}{named}. {remedy}") from error


def need_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise UsageError(
            f"This needs the {extra} extra ({missing[0]} is missing). In a clone: pip install '.[{extra}]'"
        )
