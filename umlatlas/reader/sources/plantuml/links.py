"""A line that joins two names."""

import re
from dataclasses import dataclass

from umlatlas.reader.composing import End, Head
from umlatlas.reader.plantuml.creole import plain

NAME = r'"[^"]+"|\.?[\w$]++(?:(?:\.|::)[\w$]++)*+'

_PAIR = rf"\( ?(?:{NAME}) ?, ?(?:{NAME}) ?\)"
_STYLE = r"(?:\[[^\]]*\])?"
_LINK = re.compile(
    rf'(?P<left>{NAME}|{_PAIR}) ?(?:\[[^\]]*\] ?)?(?P<left_text>(?:/?"[^"]*"){{0,2}}) ?'
    r'(?P<left_head><\|[|:]?|<<?|[}|][o|]|\(\)|[*+#^}]|(?<=[ "])[ox])?'
    rf"(?P<body>[-.=]++{_STYLE}(?:(?:left|right|up|down|le?|ri?|u|do?|0|\(0\)?|0\)){_STYLE}(?=[-.=]))?[-.=]*+)"
    r'(?P<right_head>[|:]?\|>|>>?|[o|][{|]|\(\)|[*+#^{]|[ox](?=[ "]))?'
    rf' ?(?P<right_text>(?:/?"[^"]*"){{0,2}}) ?(?:\[[^\]]*\] ?)?(?P<right>{NAME}|{_PAIR})'
    r"(?P<style> ?#[\w;.#]+(?::[\w;.#]+)*)?(?: ?\[\[.*\]\])?(?: ?<<[^:]*>>)? ?(?::(?P<label>.*))?",
    re.IGNORECASE,
)
_HEADS: dict[str, Head] = {"^": "triangle", "*": "filled diamond", "o": "diamond", "<": "arrow", "<<": "arrow"}
_CROWS_FEET = {"}o": "0..*", "}|": "1..*", "|o": "0..1", "||": "1", "}": "*"}
_MIRROR = str.maketrans(">{()", "<})(")


@dataclass
class Link:
    ends: tuple[End, End]
    """Their names are as written."""
    symbols: tuple[str, str]
    """The heads, both spelled as on the left."""
    is_dashed: bool = False
    is_hidden: bool = False
    label: str = ""
    could_be_message: bool = False

    @property
    def has_crows_feet(self) -> bool:
        return any(symbol in _CROWS_FEET for symbol in self.symbols)


def parse_link(line: str) -> Link | None:
    if not (found := _LINK.fullmatch(line)):
        return None
    symbols = (found["left_head"] or "").lower(), (found["right_head"] or "").lower().translate(_MIRROR)[::-1]
    ends = _end(found["left"], symbols[0], found["left_text"]), _end(found["right"], symbols[1], found["right_text"])
    style = f"{found['body']} {found['style'] or ''}".lower()
    return Link(
        ends,
        symbols,
        is_dashed="." in re.sub(r"\[.*\]", "", found["body"]) or "dashed" in style or "dotted" in style,
        is_hidden="hidden" in style,
        label=plain(re.sub(r"^[<>](?: |$)| [<>]$", "", (found["label"] or "").strip().strip('"'))).strip('"'),
        could_be_message=bool(re.fullmatch(r"-*(\[.*\])?-*", found["body"]) and {"<", "<<"} & set(symbols))
        and not {"*", "<|"} & set(symbols),
    )


def pair_in(name: str) -> list[str]:
    """The two ends of the association that `(A, B)` stands for."""
    return [each.strip('"') for each in re.findall(NAME, name)] if name.startswith("(") else []


def _end(name: str, symbol: str, texts: str) -> End:
    end = End(name, "triangle" if symbol.startswith("<|") else _HEADS.get(symbol, "none"))
    for text in re.findall(r'"([^"]*)"', texts):
        end.note(plain(text))
    end.multiplicity = end.multiplicity or _CROWS_FEET.get(symbol)
    return end
