import random
from collections import Counter
from pathlib import Path

import pytest

from tests.harvest import FLOWCHART, STATES
from tests.made_up import MadeUp, fill, made_up_id
from tests.support import CHART, CLASSES, SEQUENCE, csv_rows, id_of, write_files
from umlatlas.classifier.training.examples import load_examples
from umlatlas.errors import NotFound, UsageError

ONE, OTHER = id_of(SEQUENCE), id_of(CLASSES)


def classes(number):
    return [MadeUp("class", ["ada/shop"]) for _ in range(number)]


def test_the_queue_starts_with_the_least_certain_and_has_near_misses(atlas):
    guesses = [
        ("class", {"class": 0.8, "object": 0.2}),
        ("flowchart", {"flowchart": 0.55, "activity": 0.45}),
        ("chart", {"chart": 0.4, "photo": 0.6 - 0.001, "class": 0.001}),
        ("sequence", {"sequence": 0.6, "timing": 0.4}),
    ]
    unseen = MadeUp("photo", ["ada/shop"], {"photo": 0.3, "chart": 0.3}, stored=False)
    fill(atlas, [*(MadeUp(type, ["ada/shop"], shares) for type, shares in guesses), unseen, *classes(600)], [])
    queue = atlas.review.queue(3)
    assert ([each.id for each in queue.pictures], queue.left) == ([made_up_id(at) for at in (1, 3, 0)], 604)

    atlas.review.label({made_up_id(1): "Activity"})
    assert atlas.search(type="activity").total == 1
    assert [each.suggestion for each in atlas.review.queue(1).pictures] == ["sequence"]
    assert atlas.review.queue(type="chart").left == 1


def test_labels_are_all_or_nothing_and_can_be_taken_back(curated):
    with pytest.raises(UsageError, match="Did you mean"):
        curated.review.label({ONE: "timing", OTHER: "clas"})
    first = curated.review.label({ONE: "timing", OTHER: "not UML"})
    curated.review.label({ONE: "activity"})
    assert (curated.show(ONE).type, curated.show(OTHER).kept) == ("activity", False)
    taught = {each.path.stem: each.label for each in load_examples([curated.settings.data], curated.settings)}
    assert (taught[ONE], taught[OTHER] in ("er", "other_diagram"), taught[id_of(STATES)]) == ("activity", True, "")

    curated.review.undo()
    assert curated.show(ONE).type == "timing"
    assert curated.review.undo(first.batch).labels == 2
    assert (curated.search(reviewed=True).total, curated.show(OTHER).kept) == (0, True)
    with pytest.raises(NotFound):
        curated.review.undo()


def test_votes_are_blind_a_tie_waits_and_a_decision_settles(curated):
    review = curated.review
    size = review.sample("pilot", 100).size
    review.label({ONE: "timing", OTHER: "chart"}, "Ada", vote=True)
    theirs = review.queue(100, sample="pilot", rater="ben")
    assert (theirs.left, review.queue(sample="pilot", rater=" ada").left) == (size, size - 2)
    assert {(each.suggestion, *each.labels, *each.probabilities) for each in theirs.pictures} == {(None,)}

    review.label({ONE: "activity", OTHER: "not_uml"}, "ben", vote=True)
    assert [(each.id, each.labels) for each in review.queue(disputed=True).pictures] == [
        (ONE, {"ada": "timing", "ben": "activity"})
    ]
    assert (curated.show(ONE).type, curated.show(ONE).reviewed, curated.show(OTHER).kept) == ("sequence", False, False)
    review.label({ONE: "timing"}, "cy", vote=True)
    assert curated.show(ONE).type == "timing"

    before = review.report("pilot").agreement
    curated.label(ONE, "communication", "ada")
    report = review.report("pilot")
    assert [(each.standing, each.settled) for each in report.disagreements] == [("communication", True)]
    assert (report.agreement, review.samples()[0].raters) == (before, {"ada": 2, "ben": 2, "cy": 1})
    review.sample("aided", 100, suggests=True)
    assert {each.id: each.suggestion for each in review.queue(100, sample="aided", rater="dee").pictures}[
        ONE
    ] == "sequence"


def test_cohens_kappa_is_scikit_learns_and_fleiss_is_the_textbooks(atlas):
    from sklearn.metrics import cohen_kappa_score

    fill(atlas, classes(60), [])
    chance, names = random.Random(0), ["class", "object", "package", "activity", "timing"]
    ada = chance.choices(names, k=50)
    ben = [each if chance.random() < 0.7 else "class" for each in ada]
    for rater, given in (("ada", ada), ("ben", ben)):
        atlas.review.label({made_up_id(at): each for at, each in enumerate(given)}, rater, vote=True)
    agreed = atlas.review.report().agreement
    assert (agreed.method, agreed.pictures) == ("Cohen", 50)
    assert agreed.kappa.low < agreed.kappa.value == round(cohen_kappa_score(ada, ben), 4) < agreed.kappa.high

    atlas.review.undo()
    atlas.review.undo()
    # Two pictures on which three raters agree and two with a dissenter: (2/3 - 5/9) / (1 - 5/9) by hand.
    table = [["class"] * 3, ["class"] * 3, ["class", "object", "object"], ["object", "class", "object"]]
    for rater in range(3):
        atlas.review.label({made_up_id(at): row[rater] for at, row in enumerate(table)}, f"r{rater}", vote=True)
    agreed = atlas.review.report().agreement
    assert (agreed.method, agreed.observed, agreed.kappa.value) == ("Fleiss", 0.6667, 0.25)


def test_a_stratified_sample_estimates_the_whole_atlas(atlas):
    # The model's type, the truth, and how many: precision is 0.95, and recall 1,900 of 2,100.
    kinds = [("class", "class", 1620), ("class", "chart", 80), ("class", "object", 100), ("timing", "timing", 180)]
    kinds += [
        ("timing", "chart", 20),
        ("flowchart", "activity", 200),
        ("flowchart", "flowchart", 200),
        ("photo", "photo", 3000),
    ]
    pairs = [(said, truth) for said, truth, number in kinds for _ in range(number)]
    near, truths = {"flowchart": 0.7, "activity": 0.3}, {made_up_id(at): truth for at, (_, truth) in enumerate(pairs)}
    is_stored = [said != "photo" or int(made_up_id(at), 16) % 100 == 0 for at, (said, _) in enumerate(pairs)]
    fill(
        atlas,
        [
            MadeUp(said, ["a/b"], near if said == "flowchart" else None, is_stored[at])
            for at, (said, _) in enumerate(pairs)
        ],
        [],
    )

    drawn = {}
    for name, seed in (("a", 1), ("again", 1), ("other", 2)):
        sample = atlas.review.sample(name, 300, seed=seed)
        drawn[name] = [each.id for each in atlas.review.queue(300, sample=name).pictures]
    assert drawn["a"] == drawn["again"] != drawn["other"]
    assert sample.strata == {"class": 1800, "near misses": 400, "other rejects": 3000, "timing": 200}
    assert len(Counter(truths[each] for each in drawn["a"][:20])) > 2

    atlas.review.label({each: truths[each] for each in drawn["a"]}, vote=True)
    report = atlas.review.report("a")
    assert abs(report.by_type["class"].labelled - report.by_type["timing"].labelled) <= 1
    estimates = report.precision, report.type_precision, report.recall, report.by_type["class"].share
    for estimate, truth in zip(estimates, (0.95, 0.9, 1900 / 2100, 0.9), strict=True):
        assert estimate.low < truth < estimate.high and estimate.value == pytest.approx(truth, abs=0.07)
    assert report.recall.low < 0.85  # some thirty photos cannot vouch for three thousand


def test_rejects_without_pixels_widen_recall_unless_they_are_fetched(curated):
    truths = {id_of(CHART): "chart", id_of(FLOWCHART): "activity"}
    for name, fetch in (("stored", False), ("fetched", True)):
        curated.review.sample(name, fetch=fetch)
        ids = [each.id for each in curated.review.queue(sample=name).pictures]
        curated.review.label({each: truths.get(each) or curated.show(each).type for each in ids}, vote=True)
        recall = curated.review.report(name).recall
        assert (recall.low == recall.high) is fetch
    assert (recall.value, curated.original(id_of(CHART))) == (round(11 / 12, 4), CHART)


def test_labels_travel_through_a_sheet_with_their_raters_and_times(curated, harvest, tmp_path):
    curated.review.label({ONE: "timing", OTHER: "object"}, "=José", vote=True)
    curated.review.label({ONE: "activity"}, "ben", vote=True)
    curated.label(ONE, "communication", "cy")
    curated.review.export_labels("labels.csv")
    assert {row["rater"] for row in csv_rows("labels.csv")} == {"'=josé", "ben", "cy"}
    with pytest.raises(UsageError, match="exists"):
        curated.review.export_labels("labels.csv")

    for _ in range(3):
        curated.review.undo()
    assert [curated.review.import_labels("labels.csv").labels for _ in range(2)] == [4, 0]
    assert curated.review.sheet().encode() == Path("labels.csv").read_bytes()
    Path("edited.csv").write_bytes(Path("labels.csv").read_bytes().replace(b"object", b"package"))
    assert (curated.review.import_labels("edited.csv").labels, curated.show(OTHER).type) == (1, "package")


def test_a_blank_sheet_as_a_spreadsheet_saves_it(curated, tmp_path):
    curated.review.sample("pilot", 4)
    ids = [row.split(",")[0] for row in curated.review.sheet("pilot", blank=True).splitlines()[1:]]
    rows = f"{ids[0].upper()};Use case;31.03.2026 14:05\r\n{ids[1]};;\r\n{'0' * 64};class;\r\n"
    sheet = f"\ufeffRound 1;;\r\n;;\r\nID; Label ;Time\r\n{rows}"
    done = curated.review.import_labels(write_files(tmp_path, {"ada.csv": sheet}) / "ada.csv", "Ada")
    assert (done.labels, [each.source for each in done.unknown]) == (1, ["line 6"])
    assert f"{ids[0]},use_case,ada,2026-03-31T14:05:00Z,vote" in curated.review.sheet("pilot")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"{OTHER},clas,", "line 3: There is no type"),
        ("1.23E+11,class,", "line 3: '1.23E.11' is not an id"),
        (f"{ONE},class,", "line 3: An earlier line has another label"),
        (f"{OTHER},class,01/02/2026", "could have the day or the month first"),
    ],
)
def test_one_faulty_row_stops_an_import(harvest, tmp_path, row, message):
    write_files(tmp_path, {"labels.csv": f"id,label,time\n{ONE},timing,\n{row}\n"})
    with pytest.raises(UsageError, match=message):
        harvest.atlas.review.import_labels("labels.csv")
    assert not harvest.atlas.show(ONE).reviewed


def test_only_a_samples_own_votes_and_later_decisions_are_its_truth(atlas):
    fill(atlas, classes(4), [])
    review, (seen, tied, voted, late) = atlas.review, map(made_up_id, range(4))
    review.label({seen: "class", tied: "class"}, "cy")
    review.label({voted: "class"}, "ada", vote=True)
    review.sample("pilot")
    review.label({late: "class"}, "cy")
    assert (review.report("pilot").labelled, review.queue(sample="pilot", rater="ada").left) == (0, 4)

    Path("ada.csv").write_text(f"id,label\n{tied},class\n{voted},class\n")
    assert review.import_labels("ada.csv", "ada").labels == 2
    review.label({tied: "object"}, "ben", vote=True)
    assert (review.report("pilot").labelled, review.queue(sample="pilot", disputed=True).left) == (1, 1)
    review.label({tied: "object"}, "cy")
    assert review.report("pilot").type_precision.value == 0.5


def test_old_sheets_do_not_override_newer_labels(atlas):
    fill(atlas, classes(3), [])
    review, (voted, decided, other) = atlas.review, map(made_up_id, range(3))
    Path("ada.csv").write_text(sheet := f"id,label\n{voted},object\n")
    review.import_labels("ada.csv", "ada")
    review.label({voted: "package"}, "ada", vote=True)
    review.label({decided: "package"}, "ben")
    Path("more.csv").write_text(f"{sheet}{other},class\n")
    Path("old.csv").write_text(f"id,label,time,kind\n{decided},object,2020-01-01,decision\n")
    assert [review.import_labels(name, "ada").labels for name in ("ada.csv", "more.csv", "old.csv")] == [0, 1, 1]
    review.sample("pilot")
    assert review.import_labels("ada.csv", "ada").labels == 0
    assert atlas.show(voted).type == atlas.show(decided).type == "package"


def test_a_sample_of_unlabelled_pictures(atlas):
    fill(atlas, classes(5), [])
    atlas.review.label({made_up_id(at): "class" for at in range(3)})
    assert atlas.review.sample("clean", unlabelled=True).strata == {"class": 2}
    assert {each.id for each in atlas.review.queue(sample="clean").pictures} == {made_up_id(3), made_up_id(4)}


def test_the_work_of_counting_votes_grows_as_the_sample_does(atlas):
    fill(atlas, classes(400), [])
    review, steps = atlas.review, Counter()
    for size in (40, 400):
        review.sample(name := f"of {size}", size)
        review.label({each.id: "class" for each in review.queue(size, sample=name).pictures}, "ada", vote=True)
        with atlas.catalog.reading() as connection:
            database = connection.connection.driver_connection
        database.set_progress_handler(lambda size=size: steps.update([size]), 100)
        assert review.queue(sample=name, rater="ada").left == 0
        database.set_progress_handler(None, 0)
    assert steps[40] < steps[400] < 15 * steps[40]


def test_a_sheets_days_are_settled_by_its_column_and_an_unknown_picture_is_named_once(atlas, monkeypatch):
    fill(atlas, classes(2), [])
    rows = f"{made_up_id(0)},class,02/04/2026\n{made_up_id(1)},class,31/03/2026\n" + "0000,class,\n" * 3
    Path("ada.csv").write_text(f"id,label,time\n{rows}")
    assert [each.source for each in atlas.review.import_labels("ada.csv").unknown] == ["line 4"]
    assert "2026-04-02" in atlas.review.sheet()
    monkeypatch.setattr("umlatlas.curation.sheets.MOST_ROWS", 4)
    with pytest.raises(UsageError, match="Import it in parts"):
        atlas.review.import_labels("ada.csv")
