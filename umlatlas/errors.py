"""The outcomes that callers are expected to handle."""

from importlib.util import find_spec


class AtlasError(Exception):
    """The work failed. The message names the cause."""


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


def need_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise UsageError(
            f"This needs the {extra} extra ({missing[0]} is missing). In a clone: pip install '.[{extra}]'"
        )
