import numpy as np
import pytest
from PIL import Image

from tests.support import CHART, CLASSES, SEQUENCE, USE_CASES, cli, write_files
from umlatlas.classifier.decision import Decision, Look
from umlatlas.classifier.training.calibration import calibrated, final_probabilities
from umlatlas.classifier.training.examples import Example, load_examples, with_validation
from umlatlas.errors import UsageError
from umlatlas.settings import load_settings


def test_figures_and_the_report(tmp_path):
    pictures = {"a.png": SEQUENCE, "b.png": CLASSES, "<b>.png": USE_CASES, "d.png": CHART, "e.png": b""}
    table = "path,label\na.png,sequence\nb.png,class\n<b>.png,class\nd.png,chart\ne.png,class"
    write_files(tmp_path, {**pictures, "labels.csv": table})
    (result,) = cli("evaluate", "labels.csv", "-o", "report", "--json").rows

    classes = result["by_type"]["class"]
    assert [classes[name]["value"] for name in ("precision", "recall", "f1")] == pytest.approx(
        [1, 1 / 2, 2 / 3], abs=1e-4
    )
    assert (classes["recall"]["low"], classes["recall"]["high"]) == (0, 1)
    assert result["by_type"]["sequence"]["recall"]["low"] == pytest.approx(0.207, abs=0.001)
    assert [result["figures"][name]["value"] for name in ("accuracy", "uml_f1", "false_keeps")] == [0.75, 1, 0]
    assert [failure["error"] for failure in result["failures"]] == ["the file is empty"]
    page = (tmp_path / "report/errors.html").read_text()
    assert page.count("<figure>") == 1
    assert "class, taken for use_case" in page
    assert "&lt;b&gt;.png" in page
    assert Image.open(tmp_path / "report/confusion.png").width > 300


@pytest.mark.parametrize(
    "table",
    [
        "path,label,split\nimg/a.png,use_case,validation\n",
        "\ufeffPath;Label;Split\r\n;;\r\nimg\\a.png;Use Case;Val\r\n",
        'My labels, March\n\nsplit\t"file name"\tlabel \n valid \t./img/a.png\tUSE-CASE\n\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, table):
    write_files(tmp_path, {"img/a.png": b"", "labels.csv": table})
    (example,) = load_examples([tmp_path], load_settings())
    assert (example.path, example.label, example.split) == (tmp_path / "img/a.png", "use_case", "validation")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a.png,class", "needs a header row"),
        ("path,label\n\nmissing.png,class", "line 3: there is no file"),
        ("path,label\na.png,class\na.png,er", "labelled both"),
        ("path,label\na.png,../up", "line 2: a label may hold only"),
        ("path,label,split\na.png,class,holdout", "line 2: the split"),
        ("path,label\na.png,class,extra", "line 2: more cells"),
        ("path,label\na.png,café".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_faulty_table_is_refused_by_line(tmp_path, table, message):
    with pytest.raises(UsageError, match=message):
        load_examples([write_files(tmp_path, {"a.png": b"", "labels.csv": table})], load_settings())


def test_whole_authors_are_set_aside(tmp_path):
    examples = [Example(tmp_path / str(n), ("class", "er")[n % 2], f"author {n // 5}") for n in range(200)]
    split = with_validation(examples, seed=0)
    assert len({(each.author, each.split) for each in split}) == 40
    assert 25 <= sum(each.split == "validation" for each in split) <= 32


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 2, (4000, 3))
    targets = (honest + rng.gumbel(size=honest.shape)).argmax(1)
    decision = calibrated(Decision(("a", "b", "c"), "ink", (Look(96),)), [3 * honest], targets)

    probabilities = final_probabilities(decision, [3 * honest])
    assert decision.looks[0].temperature == pytest.approx(3, rel=0.1)
    assert probabilities.max(1).mean() == pytest.approx((probabilities.argmax(1) == targets).mean(), abs=0.02)


def test_several_weak_reasons_to_reject_outweigh_one_to_keep():
    decision = Decision(("class", "er", "other_diagram"), "ink", (Look(96),))
    assert decision.choice(np.array([[0.4, 0.35, 0.25], [0.6, 0.3, 0.1]])).tolist() == [1, 0]
