"""The names of samples, collections and raters."""

import getpass
import re
import unicodedata

from umlatlas.errors import UsageError

LONGEST_NAME = 64


def checked_name(typed: str) -> str:
    """It goes into addresses and file names as it is."""
    name = unicodedata.normalize("NFC", typed.strip())
    if not re.fullmatch(rf"\w[\w .-]{{0,{LONGEST_NAME - 1}}}", name):
        raise UsageError(
            f"A name has up to {LONGEST_NAME} letters, digits, spaces, dots and hyphens, unlike {typed!r}."
        )
    return name


def rater_name(typed: str | None) -> str:
    """In lower case, or Ada and ada would be two raters who agree."""
    name = " ".join(unicodedata.normalize("NFC", typed or "").lower().split()) or getpass.getuser().lower()
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise UsageError(f"A rater's name has up to {LONGEST_NAME} printable characters, unlike {typed!r}.")
    return name
