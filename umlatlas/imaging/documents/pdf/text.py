"""A page's lines of text: which are prose, and which describe a picture."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from pypdfium2 import PdfPage

from umlatlas.imaging.documents.captions import is_caption
from umlatlas.imaging.documents.part import as_words
from umlatlas.imaging.documents.pdf.box import Box, around
from umlatlas.imaging.documents.pdf.marks import Kind, Mark, text_of, type_size

_WORD = re.compile(r"[\u3040-\u9fff]{1,3}|(?<!\S)[^\W\d_]+[,.;]?(?!\S)")
_WORDS_IN_PROSE = 8
_LINES_AWAY = 8
_MOST_MARKS_READ = 8_000  # PDFium searches the whole page for each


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
    text_page = page.get_textpage()
    unread = _MOST_MARKS_READ
    for at, line in enumerate(lines):
        unread -= len(line.marks)
        text = "".join(text_of(mark, text_page) for mark in line.marks if unread > 0)
        line.text = " ".join(re.sub(r"[\0-\x08\ufffe]", "", text).split())
        line.is_caption = is_caption(line.text)
        before = lines[at - 1]
        runs_on = at > 0 and (before.is_prose or before.is_caption) and _continues(before, line)
        line.is_prose = runs_on or _is_long(line)
    return lines


def caption_of(box: Box, lines: list[Line]) -> Line | None:
    """The nearest below, or failing that above. A short one may sit at the margin, beside a centred picture."""

    def distance(line: Line) -> tuple[bool, bool, float]:
        return box.gap_across(line.box) > 0, line.box.bottom < box.top + line.size, box.gap_down(line.box)

    near = (line for line in lines if line.is_caption and _is_near(box, line))
    return min(near, key=distance, default=None)


def words_for(box: Box, lines: list[Line]) -> str:
    return as_words(_whole(caption_of(box, lines), lines), _whole(_heading_of(box, lines), lines))


def _is_near(box: Box, line: Line) -> bool:
    across, down = box.gap_across(line.box), box.gap_down(line.box)
    return down < _LINES_AWAY * line.size and across < (15 * line.size if down > 0 else 0)


def _is_long(line: Line) -> bool:
    if line.text:
        return len(_WORD.findall(line.text)) >= _WORDS_IN_PROSE
    return len(line.marks) >= _WORDS_IN_PROSE and line.box.width > 25 * line.box.height


def _heading_of(box: Box, lines: list[Line]) -> Line | None:
    """The nearest line above in larger type than the page's, or failing that a short one directly above."""
    above = [line for line in lines if line.box.bottom <= box.top + 2 and len(line.text) > 3 and not line.is_caption]
    if not above:
        return None
    above.sort(key=lambda line: -line.box.bottom)
    usual = median([line.size for line in lines if line.is_prose] or [line.size for line in lines])
    large = [line for line in above if line.size > 1.12 * usual]
    return next(iter(large), above[0] if not above[0].is_prose and _is_near(box, above[0]) else None)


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
