from tests.harvest import STATES
from tests.support import SEQUENCE, cli, id_of

ONE = id_of(SEQUENCE)


def test_raters_disagree_and_the_report_says_so(curated):
    curated.review.label({ONE: "timing", id_of(STATES): "activity"}, "ada", vote=True)
    curated.review.label({id_of(STATES): "activity"}, "ben", vote=True)
    assert cli("label", ONE[:8], "not UML", "--rater", "ben", "--vote").status == 0
    said = cli("review", "report").out
    assert "Kappa (Cohen): 0.33" in said and f"{ONE[:12]}  ada: timing, ben: not_uml" in said
    assert [row["id"] for row in cli("review", "next", "--disputed", "--json").rows] == [ONE]
    assert cli("review", "undo").out == "Took back 1 label.\n"


def test_a_collection_and_a_removal(curated, harvest):
    assert cli("collection", "add", "mine", ONE[:8], id_of(STATES)).out == "mine has 2 diagrams.\n"
    assert cli("remove").status == 2
    assert "The atlas had nothing" in cli("remove", "cy/notes", "--dry-run").err
    assert cli("remove", f"{harvest.host.url}/cy/notes.git", "--reason", "opted out", "--json").rows[0]["images"] == 2
    assert "cy/notes  opted out" in cli("remove", "--list").out
    assert [row["id"] for row in cli("collection", "show", "mine", "--json").rows] == [ONE]
