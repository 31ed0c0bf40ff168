"""Changes that keep XML, JSON or a script well-formed, which changes of single bytes seldom do."""

import re
from random import Random

_VALUE = re.compile(rb'(?<=")[^"<>]{0,80}(?=")|-?\d+(?:\.\d+)?|(?<=>)[^<>]{1,80}(?=<)|null|true|\[\]')
_PIECE = re.compile(
    rb"<[^<>]*/>|<(\w[\w:]*)[^<>]*>[^<>]*</\1>|\s[\w:-]+=\"[^\"]*\"|\"\w+\": [^,{}\[\]]*,|[^\n]{0,200}\n"
)
_TOKEN = re.compile(rb"\w+|.", re.DOTALL)
_AWKWARD = [
    *(b"", b" ", b"0", b"-1", b"0.00000001", b"1e308", b"-1e308", b"1e-320", b"99999999999", b"9" * 400, b"9" * 5000),
    *(b"NaN", b"null", b"true", b"[]", b"{}", b"\\ud800", b"\\u0000", b"\0", b"&#10;", b"%", b"../..", b"\r", b"--"),
    *(each.encode() for each in ("²", "٣", "İ", "ﷺ", "\u200b", "\u2028", "\ufffe")),
]


def mutated(data: bytes, dice: Random) -> bytes:
    """A value becomes an awkward one or another of the input's; or a piece is dropped, doubled or replaced."""
    is_value = dice.random() < 0.6
    if not (found := list((_VALUE if is_value else _PIECE).finditer(data))):
        return data + dice.choice(_AWKWARD)
    chosen, other = dice.choice(found), dice.choice(found)[0]
    choices = (dice.choice(_AWKWARD), other) if is_value else (b"", 2 * chosen[0], other)
    return data[: chosen.start()] + dice.choice(choices) + data[chosen.end() :]


def stretchable(data: bytes, dice: Random) -> tuple[bytes, bytes, bytes]:
    """What comes before, a part to repeat, and what comes after, which may spoil a match at its very end."""
    if dice.random() < 0.3 and (pieces := list(_PIECE.finditer(data))):
        start, end = dice.choice(pieces).span()
    else:
        edges = [0, *(token.end() for token in _TOKEN.finditer(data))]
        first = dice.randrange(len(edges) - 1)
        start, end = edges[first], edges[min(first + dice.randint(1, 4), len(edges) - 1)]
    return data[:start], data[start:end], dice.choice((b"", b"", b"!", b'"', b"(")) + data[end:]
