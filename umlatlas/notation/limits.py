"""How large a model that is handed in may be."""

from umlatlas.errors import UsageError

LARGEST_FILE_MB = 10
MOST_PARTS = 20_000
LONGEST_TEXT = 2000
FARTHEST = 10**9


def check_parts(count: int) -> None:
    if count > MOST_PARTS:
        raise UsageError(f"A model may have at most {MOST_PARTS:,} nodes, lines and members. Split it.")


def check_length(text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"A text in a model may have at most {LONGEST_TEXT:,} characters. Shorten {text[:40]!r}...")
