"""What recurs from page to page: letterheads, logos and the ornaments of slides."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeAlias

from pypdfium2 import PdfiumError, PdfPage

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.documents.pdf.box import Box
from umlatlas.imaging.documents.pdf.clusters import Cluster
from umlatlas.imaging.documents.pdf.marks import Kind, marks_on

Template: TypeAlias = set[Box]

_PAGES_SAMPLED = 5
_REPEATS = 3
_MARGIN = 0.15


def template_of(page_at: Callable[[int], PdfPage], pages: int) -> Template:
    places: Counter[Box] = Counter()
    if pages >= _REPEATS:
        for index in {pages * step // _PAGES_SAMPLED for step in range(_PAGES_SAMPLED)}:
            # A bad page is reported when its turn comes.
            with suppress(PdfiumError, UnreadableImage), closing(page_at(index)) as page:
                places.update({mark.box for mark in marks_on(page) if mark.kind is not Kind.TEXT})
    return {box for box, count in places.items() if count >= _REPEATS}


def is_ornament(cluster: Cluster, template: Template, page: Box) -> bool:
    """Only in the margins, since a diagram may recur too."""
    box = cluster.box
    across, down = (box.left + box.right) / 2 / page.width, (box.top + box.bottom) / 2 / page.height
    in_margin = min(across, down, 1 - across, 1 - down) < _MARGIN
    return in_margin and sum(mark.box in template for mark in cluster.marks) > len(cluster.marks) / 2
