"""Articles, plurals, numbers and lists."""

import re
from collections.abc import Sequence

from umlatlas.notation.members.multiplicity import bounds

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_TAKES_AN = re.compile(
    r"[AEFHILMNORSX](?![a-z])|(?![Uu](?:s[aeu]|ni(?![dmn])|ti|[^a-z])|[Ee]u|[Oo]n(?:e|ce))[AEIOUaeiou]|[Hh](?:our|on[eo])"
)
_PLURALS = (
    (r"(?<=[Cc]hild)$", "ren"),
    (r"(?<=[Pp])erson$", "eople"),
    (r"(?:[Dd]ata|[Ss]taff|[Ii]nfo|[Mm]edia|[^su]s)$(?<!is)", r"\g<0>"),
    (r"(?<=s)is$", "es"),
    (r"(?:s|x|z|[cs]h)$", r"\g<0>es"),
    (r"(?<=[^aeiou])y$", "ies"),
    (r"[A-Za-z]$", r"\g<0>s"),
)


def with_article(noun: str) -> str:
    return f"{'an' if _TAKES_AN.match(noun) else 'a'} {noun}"


def plural(noun: str) -> str:
    """A name in another script is left as it is."""
    for ending, replacement in _PLURALS:
        if re.search(ending, noun):
            return re.sub(ending, replacement, noun, count=1)
    return noun


def counted(count: int, noun: str) -> str:
    return f"{_number(count)} {noun if count == 1 else plural(noun)}"


def how_many(multiplicity: str | None, noun: str) -> str:
    """As `one or more Items`. Where the diagram gives no multiplicity, neither do the words."""
    if not (limits := bounds(multiplicity)):
        return f"{noun} ({multiplicity})" if multiplicity else noun
    least, most = limits
    if most is None:
        return f"{_number(least)} or more {plural(noun)}" if least else f"any number of {plural(noun)}"
    if least == most:
        return f"exactly {counted(most, noun)}" if most else counted(0, noun)
    return f"{_number(least)} to {counted(most, noun)}" if least else f"at most {counted(most, noun)}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)
