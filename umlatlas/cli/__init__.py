"""The command line: thin, over the same `Atlas` that Python users import."""

import sys

from umlatlas.cli.app import app
from umlatlas.cli.output import complain
from umlatlas.errors import AtlasError, UsageError


def main() -> None:
    try:
        app(prog_name="umlatlas")
    except AtlasError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
