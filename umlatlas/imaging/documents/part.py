"""One picture of a document."""

from dataclasses import dataclass

PASSWORD_PROTECTED = "the document is password-protected; save a copy without the password"

_LONGEST_LINE = 500


@dataclass(frozen=True)
class Part:
    page: int | None
    """The page or slide, from 1. None where the document does not say."""
    words: str
    """Caption, alternative text and heading, one a line."""
    data: bytes | None
    """An image file, or None with an `error`."""
    error: str | None = None


def as_words(*texts: str) -> str:
    lines = (" ".join(text.replace("\u200b", "").split())[:_LONGEST_LINE] for text in texts)
    return "\n".join(dict.fromkeys(filter(None, lines)))
