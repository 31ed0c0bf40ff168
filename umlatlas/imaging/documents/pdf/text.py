"""A page's lines of text: which are prose, and which describe a picture."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from pypdfium2 import PdfMatrix, PdfPage

from umlatlas.imaging.documents.captions import is_caption
from umlatlas.imaging.documents.part import as_words
from umlatlas.imaging.documents.pdf.box import Box, around
from umlatlas.imaging.documents.pdf.marks import Kind, Mark, as_shown, type_size

_WORD = re.compile(r"[\u3040-\u9fff]{1,3}|(?<!\S)[^\W\d_]+[,.;]?(?!\S)")
_WORDS_IN_PROSE = 8
_LINES_TO_A_CAPTION = 5


@dataclass(eq=False)
class Line:
    marks: list[Mark]
    box: Box
    size: float
    text: str = ""
    is_prose: bool = False
    is_caption: bool = False


def lines_on(page: PdfPage, marks: list[Mark]) -> list[Line]:
    lines = list(_joined(marks))
    text_page, to_page = page.get_textpage(), _inverse(as_shown(page))
    for at, line in enumerate(lines):
        left, top, right, bottom = line.box
        inset = min(line.box.height / 4, line.size / 4)  # or the neighbouring lines' tails are read too
        text = text_page.get_text_bounded(*to_page.on_rect(left, top + inset, right, bottom - inset))
        line.text = " ".join(re.sub(r"[\0-\x08\ufffe]", "", text).split())
        line.is_caption = is_caption(line.text)
        is_long = len(_WORD.findall(line.text)) >= _WORDS_IN_PROSE if line.text else line.box.width > 35 * line.size
        before = lines[at - 1]
        runs_on = at > 0 and (before.is_prose or before.is_caption) and _continues(before, line)
        line.is_prose = is_long or runs_on
    return lines


def caption_of(box: Box, lines: list[Line]) -> Line | None:
    """The nearest below, or failing that above."""
    near = [
        line
        for line in lines
        if line.is_caption and box.gap_across(line.box) < 0 and box.gap_down(line.box) < _LINES_TO_A_CAPTION * line.size
    ]
    return min(near, key=lambda line: (line.box.bottom < box.top + line.size, box.gap_down(line.box)), default=None)


def words_for(box: Box, lines: list[Line]) -> str:
    return as_words(_whole(caption_of(box, lines), lines), _whole(_heading_of(box, lines), lines))


def _heading_of(box: Box, lines: list[Line]) -> Line | None:
    """The nearest line above in larger type than the page's, or failing that a short one directly above."""
    above = [line for line in lines if line.box.bottom <= box.top + 2 and len(line.text) > 3 and not line.is_caption]
    if not above:
        return None
    above.sort(key=lambda line: -line.box.bottom)
    usual = median([line.size for line in lines if line.is_prose] or [line.size for line in lines])
    large = [line for line in above if line.size > 1.12 * usual]
    return next(iter(large), None if above[0].is_prose else above[0])


def _whole(first: Line | None, lines: list[Line]) -> str:
    if first is None:
        return ""
    run, at = [first], lines.index(first)
    for line in lines[at + 1 : at + 4]:
        if line.is_caption or not _continues(run[-1], line):
            break
        run.append(line)
    return " ".join(line.text for line in run)


def _continues(before: Line, line: Line) -> bool:
    return (
        abs(line.size - before.size) < 0.05 * line.size
        and 0 < line.box.bottom - before.box.bottom < 1.9 * line.size
        and before.box.grown(3 * line.size).holds(line.box)
    )


def _joined(marks: list[Mark]) -> Iterator[Line]:
    """Text is written in reading order, but often a word or a letter at a time."""
    line = None
    for mark in marks:
        if mark.kind is not Kind.TEXT or not mark.box.area:
            continue
        if line and line.box.gap_down(mark.box) < 0 and line.box.gap_across(mark.box) < 1.5 * line.size:
            line.marks.append(mark)
            line.box = around((line.box, mark.box))
        else:
            if line:
                yield line
            line = Line([mark], mark.box, type_size(mark))
    if line:
        yield line


def _inverse(turn: PdfMatrix) -> PdfMatrix:
    """Of a matrix that only turns, flips and moves."""
    return PdfMatrix().translate(-turn.e, -turn.f).multiply(PdfMatrix(turn.a, turn.c, turn.b, turn.d))
