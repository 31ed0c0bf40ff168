"""Figures drawn as vectors: shapes that belong together, with their labels."""

import re
from dataclasses import dataclass
from statistics import median, mode

import numpy as np

from umlatlas.imaging.documents.pdf.box import Box, around
from umlatlas.imaging.documents.pdf.canvas import WHITE, Canvas, as_png, is_blank
from umlatlas.imaging.documents.pdf.clusters import Cluster, is_furniture, is_rule, is_table, touching
from umlatlas.imaging.documents.pdf.images import Mosaic
from umlatlas.imaging.documents.pdf.marks import Kind, Mark, is_square_cut, quarter_turns
from umlatlas.imaging.documents.pdf.template import Template, is_ornament
from umlatlas.imaging.documents.pdf.text import Line, caption_of

_PAPER_AND_SLIDES = (297 / 210, 11 / 8.5, 14 / 8.5, 4 / 3, 13 / 9, 16 / 9, 16 / 10)
_CLASS_MEMBER = re.compile(r"[-+#~] ?\w+ ?[(:]")
_STEREOTYPE = re.compile(r"(«|<<)\w+(»|>>)")
_MOST_CLUSTERS = 150
_SMALLEST = 40


@dataclass(frozen=True)
class Figure:
    marks: set[Mark]
    box: Box
    labels: list[Line]


def figures_on(
    page: Box, marks: list[Mark], lines: list[Line], mosaics: list[Mosaic], template: Template
) -> list[Figure]:
    pictures = [mosaic for mosaic in mosaics if not is_furniture(mosaic.box, page)]
    small = {mark for mosaic in pictures if mosaic.box.area < page.area / 50 for mark in mosaic.marks}
    drawn = [mark for mark in marks if (mark.kind is Kind.SHAPE or mark in small) and not _is_frame(mark, page)]
    clusters = [cluster for cluster in touching(drawn, page) if not is_ornament(cluster, template, page)]
    body = [line for line in lines if line.is_caption or (line.is_prose and not _is_in_any(line.box, clusters))]
    if clusters and not body and not template and not _is_paper(page):  # an export, with the page cut to fit
        shown = [mark for mark in marks if mark.kind in (Kind.SHAPE, Kind.TEXT) or mark in small]
        shown = [mark for mark in shown if not mark.box.grown(2).holds(page)]
        if _is_drawing(whole := Cluster(drawn, around(mark.box for mark in shown or drawn)), lines, mosaics, page):
            return [Figure(set(marks), whole.box, lines)]
    tables = {cluster for cluster in clusters if cluster.box.width > 0.45 * page.width and is_table(cluster)}
    loose = [cluster for cluster in clusters if not is_rule(cluster) and cluster not in tables]
    groups = _gathered(loose, body, page)
    return [_labelled(group, marks, lines, body) for group in groups if _is_drawing(group, lines, mosaics, page)]


def file_of_figure(figure: Figure, canvas: Canvas) -> bytes | None:
    box = figure.box.grown(max(figure.box.width, figure.box.height) / 60)
    longest = max(box.width, box.height)
    type_sizes = longest / _usual_size(figure.labels)
    # Type of 16 px where 2,000 px allow it, and of 8 px where 4,000 do.
    scale = max(1200, min(16 * type_sizes, 2000), min(8 * type_sizes, 4000)) / longest
    pixels = canvas.draw(figure.marks, box, (round(box.width * scale), round(box.height * scale)), WHITE)
    turns = mode([quarter_turns(line.marks[0]) for line in figure.labels if line.text] or [0])  # it may lie sideways
    return None if is_blank(pixels) else as_png(np.rot90(pixels, turns))


def _is_frame(mark: Mark, page: Box) -> bool:
    """A large shape of many parts may be a whole diagram's lines."""
    return is_furniture(mark.box, page) and (mark.box.width > 0.95 * page.width or is_square_cut(mark))


def _is_paper(page: Box) -> bool:
    short, long = sorted((page.width, page.height))
    return any(abs(long / short - shape) < 0.005 for shape in _PAPER_AND_SLIDES)


def _is_in_any(box: Box, clusters: list[Cluster]) -> bool:
    return any(cluster.box.holds_most_of(box) for cluster in clusters)


def _usual_size(lines: list[Line]) -> float:
    return median([line.size for line in lines] or [10])


def _gathered(clusters: list[Cluster], body: list[Line], page: Box) -> list[Cluster]:
    """Join neighbours, unless body text comes between them or each has its own caption."""
    waiting = sorted(clusters, key=lambda cluster: cluster.box.area)[-_MOST_CLUSTERS:]
    groups: list[Cluster] = []
    while waiting:
        cluster = waiting.pop()
        other = next((group for group in groups if _belong_together(cluster.box, group.box, body, page)), None)
        if other:
            groups.remove(other)
            waiting.append(Cluster(other.marks + cluster.marks, around((other.box, cluster.box))))
        else:
            groups.append(cluster)
    return groups


def _belong_together(one: Box, other: Box, body: list[Line], page: Box) -> bool:
    are_both_large = min(one.area, other.area) > page.area / 12
    reach = 0.03 if are_both_large else 0.05 if body else 0.1
    if one.gap(other) > reach * max(page.width, page.height):
        return False
    if one.holds_most_of(other) or other.holds_most_of(one):
        return True
    both = around((one, other))
    if any(both.gap(line.box) < 0 < min(one.gap(line.box), other.gap(line.box)) for line in body):
        return False
    return len({caption_of(one, body), caption_of(other, body)} - {None}) < 2 or one.gap_across(other) < 0


def _is_drawing(group: Cluster, lines: list[Line], mosaics: list[Mosaic], page: Box) -> bool:
    box = group.box
    shapes = [mark for mark in group.marks if mark.kind is Kind.SHAPE]
    if not shapes or min(box.width, box.height) < _SMALLEST / 2 or max(box.width, box.height) < _SMALLEST:
        return False
    pictured = sum(mosaic.box.cut_to(box).area for mosaic in mosaics if _is_picture_in(mosaic, box, page))
    if pictured > 0.6 * box.area:  # borders, or a few marks on a screenshot
        return False
    labels = [line for line in lines if box.holds_most_of(line.box)]
    if sum(_CLASS_MEMBER.match(line.text) is not None for line in labels) >= max(len(labels) / 2, 2):
        return True
    if len({tuple(round(edge / 4) for edge in mark.box) for mark in shapes}) < 3:  # a box, filled and then outlined
        return False
    if not labels and box.area < page.area / 25:  # a logo or an ornament
        return False
    if sum(line.box.area for line in labels if line.is_prose) > box.area / 6:
        return False
    pieces = [cluster for cluster in touching(shapes, page) if not is_rule(cluster)]
    are_classes = any(_CLASS_MEMBER.match(line.text) or _STEREOTYPE.match(line.text) for line in labels)
    return not all(map(is_table, pieces)) or (are_classes and len(pieces) > 1)


def _is_picture_in(mosaic: Mosaic, box: Box, page: Box) -> bool:
    return mosaic.box.cut_to(box).area > box.area / 5 and not mosaic.box.grown(2).holds(page)


def _labelled(group: Cluster, marks: list[Mark], lines: list[Line], body: list[Line]) -> Figure:
    in_body = set(body)
    free = [line for line in lines if line not in in_body]
    labels = [line for line in free if group.box.holds_most_of(line.box)]
    size = _usual_size(labels)
    box = group.box
    for _ in range(2):  # a name under an actor may take two lines
        taken = set(labels)
        labels += [line for line in free if line not in taken and _is_beside(line, box, size, body)]
        box = around([box, *(line.box for line in labels)])
    members = {*group.marks, *(mark for line in labels for mark in line.marks)}
    members.update(
        mark
        for mark in marks
        if mark.kind is Kind.BLANK
        or (mark.kind is not Kind.TEXT and (box.holds_most_of(mark.box) or mark.box.holds(box)))
    )
    return Figure(members, box, labels)


def _is_beside(line: Line, box: Box, label_size: float, body: list[Line]) -> bool:
    if line.is_prose or box.gap(line.box) > 1.2 * min(line.size, label_size):
        return False
    at_margin = any(abs(line.box.left - other.box.left) < 2 and line.size > 0.97 * other.size for other in body)
    return box.gap(line.box) < 0 or (line.size < 1.3 * label_size and not at_margin)
