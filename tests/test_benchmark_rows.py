from benchmarks.interfaces.coverage import without_a_row
from benchmarks.interfaces.tables import TABLES

ROWS = [row for table in TABLES for row in table.rows]


def test_every_command_method_and_route_is_timed():
    assert without_a_row(ROWS) == []


def test_what_has_no_row_is_named():
    assert without_a_row(row for row in ROWS if row.name != "review: undo a batch") == [
        "umlatlas review undo",
        "Atlas.review.undo",
        "DELETE /api/review/labels/{batch}",
    ]
