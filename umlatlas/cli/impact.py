"""impact"""

import typer

app = typer.Typer(no_args_is_help=True, help="Predict which components a change request will touch.")
