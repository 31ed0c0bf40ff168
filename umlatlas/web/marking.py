"""Crawled text with the words of a query marked."""

from dataclasses import dataclass

from markupsafe import Markup

from umlatlas.indexer.highlighting import highlighted
from umlatlas.records import Diagram
from umlatlas.web.wording import name

_MOST_LINES = 3
_LONGEST_LEAD = 24
_LONGEST_TAIL = 80
_MARK = Markup("<mark>{}</mark>")


@dataclass(frozen=True)
class Marker:
    query: str

    def marked(self, text: str) -> Markup:
        return _markup(self._pieces(text))

    def excerpt(self, diagram: Diagram) -> list[Markup]:
        """The first few lines that match: of what the diagram says, then of what is said around it."""
        if not self.query:
            return []
        around = (f"{each.words}\n{each.path.removesuffix(name(diagram))}" for each in diagram.sightings)
        text = "\n".join((diagram.text or "", *around))
        matching = (_trimmed(line) for line in _lines(self._pieces(text)) if any(found for _, found in line))
        return list(dict.fromkeys(matching))[:_MOST_LINES]

    def _pieces(self, text: str) -> list[tuple[str, bool]]:
        return highlighted(text, self.query) if self.query else [(text, False)]


def _lines(pieces: list[tuple[str, bool]]) -> list[list[tuple[str, bool]]]:
    lines: list[list[tuple[str, bool]]] = [[]]
    for text, found in pieces:
        first, *others = text.split("\n")
        lines[-1].append((first, found))
        lines += [[(other, found)] for other in others]
    return lines


def _trimmed(line: list[tuple[str, bool]]) -> Markup:
    (lead, found), *rest = line
    if not found and len(lead) > _LONGEST_LEAD:
        lead = f"…{lead[-_LONGEST_LEAD:].split(' ', 1)[-1]}"
    cut = ((text if len(text) <= _LONGEST_TAIL else f"{text[:_LONGEST_TAIL]}… ", found) for text, found in rest)
    return _markup([(lead, found), *cut])


def _markup(pieces: list[tuple[str, bool]]) -> Markup:
    return Markup().join(_MARK.format(text) if found else text for text, found in pieces)
