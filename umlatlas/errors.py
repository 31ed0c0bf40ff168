"""The outcomes that callers are expected to handle."""


class AtlasError(Exception):
    """The work failed. The message names the cause."""


class UsageError(AtlasError):
    """The call itself was wrong, and nothing was done."""


class UnreadableImage(AtlasError):
    """A file is not a picture that can be shown."""


class UnreadableSource(AtlasError):
    """A folder, repository or site could not be read."""
