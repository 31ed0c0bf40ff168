"""impact learn, predict and evaluate"""

from collections import Counter
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict, Unpack

import typer

from umlatlas.cli.options import Json, panel, unpacked
from umlatlas.cli.output import complain, counted, plain, print_json, print_result, print_table
from umlatlas.errors import UsageError

if TYPE_CHECKING:
    from umlatlas.impact import Measures, Prediction

app = typer.Typer(no_args_is_help=True, help="Predict which components a change request will touch.")

_METHODS = "blend, frequency, or a published one: nn, br, lp or rakel."
_ENCODINGS = "How the published methods see a text: word2vec or ngrams."
_COMPONENTS_SHOWN = 8
_REASON_WIDTH = 90

History = Annotated[
    Path, typer.Argument(metavar="CSV|REPO", help="A CSV with text, components and perhaps date; or a git repository.")
]
Range = Annotated[
    float | None, typer.Option("--range", metavar="0..1", help="The share of components to review.", show_default="0.3")
]

_reading = panel("What to read")


class HistoryFlags(TypedDict):
    under: Annotated[str | None, _reading("Only this folder of the repository.", metavar="FOLDER")]
    depth: Annotated[
        int | None, _reading("Components lie this many folders down.", metavar="N", show_default="by the layout")
    ]
    mapping: Annotated[Path | None, _reading("The component of each path or pattern.", metavar="CSV")]
    newest: Annotated[int | None, _reading("Only the newest N rows or commits.", metavar="N", show_default="30,000")]


@app.command()
@unpacked
def learn(
    history: History,
    output: Annotated[Path, typer.Option("--out", "--output", "-o", metavar="MODEL", help="The file to write.")],
    method: Annotated[str, typer.Option(metavar="NAME", help=_METHODS)] = "blend",
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help=_ENCODINGS, show_default="word2vec")] = None,
    json: Json = False,
    **flags: Unpack[HistoryFlags],
) -> None:
    """Learn from past changes which components a request touches."""
    from umlatlas import impact
    from umlatlas.impact.model import FILES

    FILES.check_writable(output)
    changes = impact.read_history(history, **flags)
    impact.learn(changes, method, encoding).save(output)
    counts = Counter(name for change in changes for name in change.components)
    print_result(
        {"model": str(output), "changes": len(changes), "components": dict(counts.most_common())},
        json,
        f"Learned from {counted(len(changes), 'change')} to {len(counts):,} components, and wrote {output}.",
        f"Most changed: {', '.join(f'{name} ({n:,})' for name, n in counts.most_common(_COMPONENTS_SHOWN))}",
    )


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The file that `impact learn` wrote.")],
    text: Annotated[list[str] | None, typer.Argument(metavar="TEXT", help="A change request.")] = None,
    table: Annotated[Path | None, typer.Option("--from", metavar="CSV", help="Requests, in a column `text`.")] = None,
    candidate_range: Range = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="0..1", help="Instead, review what scores at least this.")
    ] = None,
    json: Json = False,
) -> None:
    """Rank the components for a request, with similar past changes as reasons."""
    from umlatlas import impact

    if bool(text) == bool(table):
        raise UsageError("Give either the text of a request or --from CSV.")
    learned = impact.ImpactModel.load(model)
    requests = impact.read_requests(table) if table else [("", " ".join(text or []))]
    for number, (name, request) in enumerate(requests):
        prediction = learned.predict(request, candidate_range, threshold)
        if json:
            print_json(({"id": name} if table else {}) | asdict(prediction))
            continue
        if table:
            print("\n" * bool(number) + plain(f"{name}: {_shortened(request)}"))
        _show(prediction)


@app.command()
@unpacked
def evaluate(
    history: History,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_METHODS, show_default="all")] = None,
    encoding: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=_ENCODINGS, show_default="word2vec")
    ] = None,
    candidate_range: Range = None,
    plot: Annotated[Path | None, typer.Option(metavar="SVG", help="Plot missing rate against candidate range.")] = None,
    json: Json = False,
    **flags: Unpack[HistoryFlags],
) -> None:
    """Compare the methods: learn from the oldest four fifths of a history, and predict the rest."""
    from umlatlas import impact
    from umlatlas.impact.plotting import check_plot_name

    if plot:
        check_plot_name(plot)
    changes = impact.read_history(history, **flags)
    results = []
    for result in impact.evaluate(changes, method or (), encoding or (), candidate_range):
        results.append(result)
        if json:
            print_json(result)
        else:
            complain(f"Evaluated {result.name}")
    if not json:
        print(
            f"Learned from the oldest {results[0].learned_from:,} changes, tested on the next {results[0].tested_on:,}."
        )
        measures = ("range", "accuracy", "missing")
        print_table(
            ("method", *measures, "| threshold", *measures),
            (
                (each.name, *_shares(each.by_rank), f"| {each.threshold:.3g}", *_shares(each.by_threshold))
                for each in results
            ),
        )
    if plot:
        impact.plot(results, plot)


def _show(prediction: "Prediction") -> None:
    rows = []
    for name, reasons in prediction.reasons.items():
        quoted = [" ".join(filter(None, (each.date, f"[{each.id}]", _shortened(each.text)))) for each in reasons[:1]]
        rows.append((name, f"{prediction.scores[name]:.1%}", *(quoted or ["none is like this request"])))
    print_table(("component", "chance", "its most similar past change"), rows)
    print(f"Review {len(rows):,} of {len(prediction.ranking):,} components.")


def _shortened(text: str) -> str:
    return text if len(text) <= _REASON_WIDTH else f"{text[: _REASON_WIDTH - 3]}..."


def _shares(measures: "Measures") -> list[str]:
    return [f"{share:.1%}" for share in astuple(measures)]
