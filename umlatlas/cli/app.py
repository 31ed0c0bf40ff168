"""The list of commands."""

from typing import Annotated

import typer

from umlatlas.cli import (
    accounting,
    collecting,
    correcting,
    crawling,
    curating,
    exporting,
    extracting,
    finding,
    impact,
    learning,
    reviewing,
    scheduling,
    serving,
    transforming,
    upkeep,
)
from umlatlas.cli.options import switch

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"umlatlas {version('umlatlas')}")
        raise typer.Exit


@app.callback()
def umlatlas(
    version: Annotated[bool, switch("Print the version.", "--version", callback=_print_version)] = False,
) -> None:
    """Crawl, deduplicate, classify, search and export UML diagrams. Start with: umlatlas crawl FOLDER"""


for panel, commands in {
    "Collect": (crawling.crawl, crawling.read, crawling.worker, crawling.classify),
    "Find": (finding.search, finding.show, serving.serve, accounting.stats, accounting.sources),
    "Curate": (exporting.export, curating.label, curating.remove, curating.reclassify),
    "Upkeep": (upkeep.check, upkeep.backup, curating.reindex),
    "Read": (extracting.extract, correcting.correct),
    "Learn": (learning.train, learning.evaluate, learning.corpus, learning.synthesize),
}.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.add_typer(scheduling.app, name="schedule", rich_help_panel="Collect")
app.add_typer(reviewing.app, name="review", rich_help_panel="Curate")
app.add_typer(collecting.app, name="collection", rich_help_panel="Curate")
app.add_typer(transforming.app, name="transform", rich_help_panel="Learn")
app.add_typer(impact.app, name="impact", rich_help_panel="Learn")
