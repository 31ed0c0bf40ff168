import json
from pathlib import Path

from typer.testing import CliRunner

from tests.support import cli
from umlatlas.cli.app import app
from umlatlas.errors import UsageError


def run(*arguments):
    return CliRunner().invoke(app, ["impact", *map(str, arguments)])


def test_learn_then_predict(changes_csv):
    assert "100 changes to 8 components" in run("learn", changes_csv, "-o", "models/shop").stdout
    Path("requests.csv").write_text('Text\n"Refund, with tax"\nReset a password\n')
    outcome = cli("impact", "predict", "models/shop", "--from", "requests.csv", "--json", PYTHONPROFILEIMPORTTIME="1")

    billing, accounts = outcome.rows
    assert set(billing["candidates"]) == set(billing["ranking"][:2]) == {"billing", "ledger"}
    assert accounts == {"id": "line 3"} | json.loads(run("predict", "models/shop", "Reset a password", "--json").stdout)
    assert "numpy" in outcome.err
    assert not any(slow in outcome.err for slow in ("sklearn", "scipy"))

    shown = run("predict", "models/shop", "Reset", "a", "password", "--range", "0.5").stdout.splitlines()
    assert shown[1].startswith("accounts") and f"[{accounts['reasons']['accounts'][0]['id']}]" in shown[1]
    assert shown[-1] == "Review 4 of 8 components."


def test_evaluate_compares_every_method(changes_csv):
    shown = run("evaluate", changes_csv, "--newest", "20", "--plot", "plot.svg").stdout.splitlines()
    assert [line.split()[0].strip(",") for line in shown[2:]] == ["blend", "nn", "br", "lp", "rakel", "frequency"]
    assert Path("plot.svg").read_text().count("<polyline") == 6
    result = json.loads(run("evaluate", changes_csv, "--method", "blend", "--json").stdout)
    assert set(result["by_rank"]) == {"candidate_range", "accuracy", "missing_rate"}


def test_past_messages_cannot_drive_the_terminal():
    Path("changes.csv").write_text("text,components\n[red]tax\x1b[2J,a\x1b[2J\nlogin,b\n")
    shown = run("learn", "changes.csv", "-o", "model").stdout + run("predict", "model", "tax", "--range", "1").stdout
    assert "[red]tax" in shown and "\x1b" not in shown


def test_mistakes_are_named(changes_csv):
    run("learn", changes_csv, "-o", "model")
    Path("requests.csv").write_text("id,text\n1,tax\n2,\n")
    for arguments, message in [
        (["predict", "model"], "either the text"),
        (["predict", "model", "tax", "--from", "requests.csv"], "either the text"),
        (["predict", "model", "--from", "requests.csv"], "line 3: no text"),
        (["predict", "missing", "tax"], "Cannot read missing"),
        (["evaluate", changes_csv, "--plot", "plot.png"], "name it plot.svg"),
    ]:
        error = run(*arguments).exception
        assert isinstance(error, UsageError) and message in str(error)
