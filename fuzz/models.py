"""Models that people hand in, and the text of their members."""

import json

from lxml import etree

from fuzz.target import Target, in_tests, of_text
from tests.notation.models import awkward, shop, travel
from umlatlas.errors import UsageError
from umlatlas.notation import members
from umlatlas.notation.correcting import from_file, vouched_for
from umlatlas.notation.json_form import as_json, from_json
from umlatlas.notation.model import ClassModel, Model
from umlatlas.notation.prose import describe_unread, describe_written
from umlatlas.notation.writing import formats_for, write
from umlatlas.notation.xmi import from_xmi


def write_all(model: Model) -> None:
    """Every format must be sound, and those that can be read must give the model back."""
    files = {name: write(model, name).encode() for name in formats_for(model)}
    try:
        assert as_json(from_json(json.loads(files["json"]))) == as_json(model)
        if isinstance(model, ClassModel):
            again = from_xmi(files["xmi"])
            assert (len(again.classes), len(again.relations)) == (len(model.classes), len(model.relations))
        else:
            etree.fromstring(files["istarml"])
            json.loads(files["pistar"])
    except UsageError as error:
        assert "at most" in str(error), error


def _read_file(data: bytes) -> None:
    write_all(vouched_for(from_file(data), None))


def _read_rows(text: str) -> None:
    first, _, second = text.partition("\n")
    members.is_continuation(first, second)
    members.is_section_title(first)
    members.parse_end(first)
    members.parse_heading(text.split("\n"))
    for member in members.parse_members(first):
        members.member_text(member)


def _read_description(text: str) -> None:
    describe_unread("sequence", text)
    describe_written(text)


def _rows() -> list[str]:
    return [row.partition(" ¦ ")[0] for text in in_tests("notation/test_members.py") for row in text.splitlines()]


def _files(name: str, *models: Model) -> list[str]:
    return [write(model, name) for model in models]


TARGETS = {
    "members": Target(of_text(_read_rows), _rows),
    "class-json": Target(_read_file, lambda: [json.dumps(as_json(each)) for each in (shop(), awkward())]),
    "goal-json": Target(_read_file, lambda: [json.dumps(as_json(travel()))]),
    "ecore": Target(
        _read_file, lambda: [*_files("xmi", shop()), *in_tests("notation/test_xmi.py", holding="EPackage")]
    ),
    "uml": Target(_read_file, lambda: in_tests("notation/test_xmi.py", holding="packagedElement")),
    "description": Target(of_text(_read_description), lambda: _files("text", shop(), travel())),
}
