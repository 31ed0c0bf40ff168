"""transforming"""

import typer

app = typer.Typer(no_args_is_help=True, help="Learn a model transformation from examples, and apply it.")
