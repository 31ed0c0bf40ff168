"""impact learn, predict and evaluate"""

from collections import Counter
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from umlatlas.cli.options import Json
from umlatlas.cli.output import complain, counted, plain, print_json, print_table
from umlatlas.errors import UsageError

if TYPE_CHECKING:
    from umlatlas.impact import Measures, Prediction

app = typer.Typer(no_args_is_help=True, help="Predict which components a change request will touch.")

_METHODS, _ENCODINGS = "blend|nn|br|lp|rakel|frequency", "word2vec|ngrams"
_COMPONENTS_SHOWN = 8
_REASON_WIDTH = 90

History = Annotated[
    Path, typer.Argument(metavar="CSV|REPO", help="A CSV with text, components and perhaps date; or a git repository.")
]
Under = Annotated[str, typer.Option(metavar="FOLDER", help="Only this folder of the repository.", show_default=False)]
Depth = Annotated[
    int | None, typer.Option(metavar="N", help="Components lie this many folders down.", show_default="by the layout")
]
Mapping = Annotated[Path | None, typer.Option(metavar="CSV", help="The component of each path or pattern.")]
Newest = Annotated[int | None, typer.Option(metavar="N", help="Read so many rows or commits.", show_default="30,000")]
Range = Annotated[
    float | None, typer.Option("--range", metavar="0..1", help="The share of components to review.", show_default="0.3")
]


@app.command()
def learn(
    history: History,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    under: Under = "",
    depth: Depth = None,
    mapping: Mapping = None,
    newest: Newest = None,
    method: Annotated[str, typer.Option(metavar=_METHODS, help="nn, br, lp and rakel are the paper's.")] = "blend",
    encoding: Annotated[
        str | None, typer.Option(metavar=_ENCODINGS, help="For the paper's methods.", show_default="word2vec")
    ] = None,
    as_json: Json = False,
) -> None:
    """Learn from past changes."""
    from umlatlas import impact
    from umlatlas.impact.model import check_replaceable

    check_replaceable(output)
    changes = impact.read_history(history, under=under, depth=depth, mapping=mapping, newest=newest)
    impact.learn(changes, method, encoding).save(output)
    counts = Counter(name for change in changes for name in change.components)
    if as_json:
        print_json({"model": str(output), "changes": len(changes), "components": dict(counts.most_common())})
        return
    print(f"Learned from {counted(len(changes), 'change')} to {len(counts):,} components, and wrote {plain(output)}.")
    print(plain(f"Most changed: {', '.join(f'{name} ({n:,})' for name, n in counts.most_common(_COMPONENTS_SHOWN))}"))


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="From `impact learn`.")],
    text: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="A change request.")] = None,
    table: Annotated[Path | None, typer.Option("--from", metavar="CSV", help="Requests, in a column `text`.")] = None,
    candidate_range: Range = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="0..1", help="Instead, review what scores at least this.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Rank the components for a request, with similar past changes as reasons."""
    from umlatlas import impact

    if bool(text) == bool(table):
        raise UsageError("Give either the text of a request or --from CSV.")
    learned = impact.ImpactModel.load(model)
    requests = impact.read_requests(table) if table else [("", " ".join(text or []))]
    for number, (name, request) in enumerate(requests):
        prediction = learned.predict(request, candidate_range, threshold)
        if as_json:
            print_json(({"id": name} if table else {}) | asdict(prediction))
            continue
        if table:
            print("\n" * bool(number) + plain(f"{name}: {_shortened(request)}"))
        _show(prediction)


@app.command()
def evaluate(
    history: History,
    under: Under = "",
    depth: Depth = None,
    mapping: Mapping = None,
    newest: Newest = None,
    method: Annotated[
        list[str] | None, typer.Option(metavar=_METHODS, help="May be repeated.", show_default="all")
    ] = None,
    encoding: Annotated[
        list[str] | None, typer.Option(metavar=_ENCODINGS, help="May be repeated.", show_default="word2vec")
    ] = None,
    candidate_range: Range = None,
    plot: Annotated[Path | None, typer.Option(metavar="SVG", help="Plot missing rate against candidate range.")] = None,
    as_json: Json = False,
) -> None:
    """Compare the methods: learn from the oldest four fifths of a history, and predict the rest."""
    from umlatlas import impact
    from umlatlas.impact.plotting import check_plot_name

    if plot:
        check_plot_name(plot)
    changes = impact.read_history(history, under=under, depth=depth, mapping=mapping, newest=newest)
    results = []
    for result in impact.evaluate(changes, method or (), encoding or (), candidate_range):
        results.append(result)
        if as_json:
            print_json(result)
        else:
            complain(f"Evaluated {result.name}")
    if not as_json:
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
