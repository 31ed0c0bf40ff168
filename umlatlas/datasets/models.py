"""The two columns that `--models` adds."""

import json
from collections import Counter

from umlatlas.catalog.models import standing_models
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import Row
from umlatlas.datasets.pixels import Sample
from umlatlas.errors import AtlasError
from umlatlas.notation.correcting import rescaled
from umlatlas.notation.extraction import NOTATIONS

MODEL, ORIGIN = "diagram_model", "diagram_model_origin"


class ModelColumns:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.origins = Counter[str]()
        """The empty origin is for pictures with no model."""
        self.unread = 0

    def add_to(self, samples: list[Sample]) -> None:
        with self._catalog.reading() as connection:
            rows = standing_models(connection, [sample["id"] for sample in samples])
        for sample in samples:
            if not (row := rows.get(sample["id"])):
                raise AtlasError(f"{sample['id'][:12]} was removed during the export. Export again.")
            sample[MODEL], sample[ORIGIN] = (_text(row), row.origin) if row.content else ("", "")
            self.origins[sample[ORIGIN]] += 1
            self.unread += sample["label"] in NOTATIONS and not row.notation


def _text(row: Row) -> str:
    """With the size that its positions are for, as the exported picture may be another copy, or resized."""
    model = rescaled(json.loads(row.content), row.width / row.drawn_width)
    return json.dumps({"width": row.width, "height": row.height, **model}, ensure_ascii=False, separators=(",", ":"))
