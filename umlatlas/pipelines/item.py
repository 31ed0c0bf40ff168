"""The one item type: an image, and the place where it was seen."""

from dataclasses import dataclass, field

from umlatlas.catalog.sightings import Seen
from umlatlas.pipelines.examination import Examination


@dataclass(kw_only=True)
class ImageItem(Seen):
    """A spider sets one of `data` (it downloaded the file), `image_id` (it knows it) or `error` (it could not)."""

    data: bytes | None = field(default=None, repr=False)
    version: str | None = None
    """The sign of change at `url`, where that is remembered for the next crawl."""
    flaw: str | None = None
    """Why `data` is no picture, where that is known without decoding it."""
    examination: Examination | None = field(default=None, repr=False)
    resembles_others: bool = False
