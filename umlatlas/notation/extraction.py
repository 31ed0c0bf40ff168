"""What became of reading one picture."""

from dataclasses import dataclass, field
from typing import Any

from umlatlas.errors import NoModel
from umlatlas.notation.json_form import as_json
from umlatlas.notation.model import Model
from umlatlas.notation.prose import Description, Origin, describe, describe_unread
from umlatlas.notation.writing import write

NOTATIONS = "class", "istar"


@dataclass(frozen=True)
class Extraction:
    type: str
    model: Model | None
    origin: Origin = "picture"
    text: str = ""
    """Where there is no model: the picture's words in reading order, if they were asked for."""
    overlay: bytes | None = field(default=None, repr=False)
    """A PNG of the model drawn over the picture, if it was asked for."""

    @property
    def description(self) -> Description:
        return describe(self.model, self.origin) if self.model else describe_unread(self.type, self.text)

    def to(self, format: str) -> str:
        """The text of a file. Raises `NoModel` for any format but `text` if the picture holds no model."""
        return str(self.description) if format == "text" else write(self._model(), format, self.origin)

    def as_json(self) -> dict[str, Any]:
        return {"type": self.type, "origin": self.origin} | as_json(self._model())

    def _model(self) -> Model:
        if self.model:
            return self.model
        if self.type in NOTATIONS:
            raise NoModel(f"no {'class' if self.type == 'class' else 'iStar element'} with a legible name was found")
        raise NoModel(
            f"its type is {self.type}, and only class diagrams and iStar models are read. "
            "If it is one, add --as class or --as istar. --to text gives its words"
        )


@dataclass(frozen=True, kw_only=True)
class Extracted(Extraction):
    path: str

    def as_json(self) -> dict[str, Any]:
        return {"path": self.path} | super().as_json()
