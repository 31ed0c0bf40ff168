"""transform learn, transform apply"""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from umlatlas.cli.options import Json, switch
from umlatlas.cli.output import complain, complain_of_each, counted, print_json, print_result, progress_display
from umlatlas.records import OnProgress

if TYPE_CHECKING:
    from umlatlas.transform import Report

app = typer.Typer(no_args_is_help=True, help="Learn a model transformation from examples, and apply it.")

_TRUSTED = 0.9
_MOST_MISSED = 10


@app.command()
def learn(
    pairs: Annotated[Path, typer.Argument(metavar="PAIRS.jsonl", help='{"input": TREE, "output": TREE} on each line.')],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="MODEL", help="The file to write.")],
    recipe: Annotated[
        str, typer.Option(metavar="NAME", help="pointer, or tree-lstm: a published network, to compare with.")
    ] = "pointer",
    seed: Annotated[
        int, typer.Option(min=0, max=2**31, metavar="S", help="Fixes the pairs set aside and the first weights.")
    ] = 0,
    json: Json = False,
) -> None:
    """Learn from pairs of models, and report the accuracy on some that are set aside."""
    from umlatlas import transform
    from umlatlas.transform.storage import FILES

    FILES.check_writable(out)
    with _progress() as on_progress:
        learned = transform.learn(pairs, recipe=recipe, seed=seed, on_progress=on_progress)
    learned.save(out)
    complain_of_each(learned.report.notes, len(learned.report.notes), "--json")
    said = f"Learned from {counted(learned.report.learned_from, 'pair')}, and saved as {out}."
    print_result(learned.report, json, said, _accuracy(learned.report))
    _warn_if_poor(learned.report)


def _progress() -> AbstractContextManager[OnProgress]:
    """A bar on a terminal; in a log, the name of each step."""
    if sys.stderr.isatty():
        return progress_display("Learning")
    announce = cache(complain)
    return nullcontext(lambda progress: announce(progress.step))


def _accuracy(report: "Report") -> str:
    if report.exact is None:
        return "There were too few pairs to set any aside, so the accuracy is unknown."
    right = report.set_aside - len(report.missed)
    summary = f"Accuracy: {right} of {counted(report.set_aside, 'pair')} set aside exactly right ({report.exact:.1%})."
    lines = ", ".join(map(str, report.missed[:_MOST_MISSED])) + " and more" * (len(report.missed) > _MOST_MISSED)
    return f"{summary} Wrong: line {lines}." if report.missed else summary


def _warn_if_poor(report: "Report") -> None:
    if report.exact is not None and report.exact < _TRUSTED:
        remedy = "Check its outputs, or learn again with more pairs or another --seed."
        complain(f"Warning: this model got only {report.exact:.0%} of the pairs set aside right. {remedy}")


@app.command()
def apply(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The file that `transform learn` wrote.")],
    inputs: Annotated[
        Path,
        typer.Argument(metavar="INPUTS", help="A tree on each line, or class models from `extract`. - is stdin."),
    ],
    json: Annotated[bool, switch("Add `confidence` and `warnings` to each tree.", "--json")] = False,
) -> None:
    """Print each input's output, as one tree a line. Warnings go to stderr."""
    from umlatlas import transform
    from umlatlas.transform.reading import name_of, read_inputs

    learned, trees = transform.load(model), read_inputs(inputs)
    _warn_if_poor(learned.report)
    if not trees:
        complain(f"Warning: {name_of(inputs)} is empty.")
    for line, tree in trees.items():
        result = learned.apply(tree)
        print_json(result.output | ({"confidence": result.confidence, "warnings": result.warnings} if json else {}))
        for warning in result.warnings:
            complain(f"Warning: {name_of(inputs)}, line {line}: {warning}")
