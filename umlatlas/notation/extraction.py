"""What became of reading one picture."""

from dataclasses import asdict, dataclass, field
from typing import Any

from umlatlas.errors import NoModel
from umlatlas.notation.correcting import has_positions
from umlatlas.notation.json_form import as_json
from umlatlas.notation.model import ClassModel, Model
from umlatlas.notation.prose import Description, Origin, describe, describe_unread, describe_written
from umlatlas.notation.writing import formats_for, write
from umlatlas.records import Correction

NOTATIONS = "class", "istar"


def notation_of(model: Model) -> str:
    return "class" if isinstance(model, ClassModel) else "istar"


@dataclass(frozen=True)
class Extraction:
    type: str
    model: Model | None
    origin: Origin = "picture"
    text: str | None = ""
    """Where there is no model: the picture's words in reading order, if they were asked for."""
    overlay: bytes | None = field(default=None, repr=False)
    """A PNG of the model drawn over the picture, if it was asked for."""
    written: str = ""
    """A person's description, which takes the place of the machine's."""

    @property
    def description(self) -> Description:
        if self.written:
            return describe_written(self.written)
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
            part = "class" if self.type == "class" else "iStar element"
            raise NoModel(f"no {part} with a legible name was found; try a larger copy of the picture, or --to text")
        raise NoModel(
            f"its type is {self.type}, and only class diagrams and iStar models are read. "
            "If it is one, add --as class or --as istar. --to text gives its words"
        )


@dataclass(frozen=True, kw_only=True)
class Extracted(Extraction):
    path: str

    def as_json(self) -> dict[str, Any]:
        return {"path": self.path} | super().as_json()


@dataclass(frozen=True)
class Account:
    """A `Stored` as `--json` and the API give it."""

    id: str
    is_read: bool
    origin: Origin | None
    model: dict[str, Any] | None
    formats: list[str]
    has_overlay: bool
    description: Description
    correction: Correction | None


@dataclass(frozen=True, kw_only=True)
class Stored(Extracted):
    """What an atlas holds for one of its diagrams."""

    id: str
    is_read: bool
    """Whether this version of the reader has looked for a model."""
    correction: Correction | None

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"id": self.id, "correction": self.correction and asdict(self.correction)}

    def account(self) -> Account:
        if not (model := self.model):
            return Account(self.id, self.is_read, None, None, ["text"], False, self.description, self.correction)
        about = self.origin, as_json(model), formats_for(model), has_positions(model)
        return Account(self.id, self.is_read, *about, self.description, self.correction)
