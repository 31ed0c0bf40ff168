"""How many there may be at one end of a line."""

import re

from umlatlas.notation.members.spelling import tidy

_MISREAD = str.maketrans("lI|i!OoNnMm∞", "1111100*****")
_RANGE = re.compile(r"(\d{1,4}?|\*)(?:(?:[.,:·_~-]{1,4}|(?=\*))(\d{1,6}|[*xX×+\"']|)|(\+))?\.?")
_WORDS = {"many": "*", "one": "1", "01": "0..1"}


def as_multiplicity(text: str) -> str | None:
    """As `1`, `*`, `0..1` or `2..*`, where `n` is `*` too. None if the text is something else."""
    bare = re.sub(r"\{[^{}]*\}|\s", "", tidy(text)).strip("[]()")
    if bare.lower() in _WORDS:
        return _WORDS[bare.lower()]
    found = _RANGE.fullmatch(bare.translate(_MISREAD))
    is_word = bare.isalpha() and bare not in ("l", "I", "n", "N", "m", "M")
    if not found or is_word:
        return None
    lower, upper = found[1], found[2] if found[2] is not None else found[3]
    if lower == "*":
        return "*" if not upper or not upper.isdigit() else None
    if upper is None or bare == f"{lower}.":
        return str(int(lower))
    if not upper.isdigit():
        return f"{int(lower)}..*"
    if int(lower) > int(upper):
        return None
    return str(int(lower)) if int(lower) == int(upper) else f"{int(lower)}..{int(upper)}"


def parse_end(text: str) -> tuple[str | None, str | None]:
    """The multiplicity and the role in the text at one end of a line, such as `+items 0..*`."""
    if multiplicity := as_multiplicity(text):
        return multiplicity, None
    words = tidy(re.sub(r"\{[^{}]*\}", "", text)).split()
    found = {word: multiplicity for word in words if (multiplicity := as_multiplicity(word))}
    role = " ".join(word for word in words if word not in found).lstrip("+-#~/ ")
    return next(iter(found.values()), None), role or None


def bounds(multiplicity: str | None) -> tuple[int, int | None] | None:
    """The least and the most, which is None where there is no limit."""
    if not (normal := as_multiplicity(multiplicity or "")):
        return None
    lower, upper = normal.partition("..")[0], normal.rpartition("..")[2]
    return 0 if lower == "*" else int(lower), None if upper == "*" else int(upper)


def stated_bounds(lower: str, upper: str) -> tuple[int, int | None]:
    """Of two attributes in XMI, where anything but a number, such as `-1` or `*`, is no bound."""
    least, most = (int(each) if re.fullmatch(r"[0-9]{1,18}", each) else None for each in (lower, upper))
    return least or 0, most


def from_bounds(least: int, most: int | None) -> str:
    return str(least) if least == most else f"{least}..{'*' if most is None else most}"
