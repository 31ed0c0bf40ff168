"""The command line: thin, over the same `Atlas` that Python users import."""

import gc
import io
import os
import sys

from umlatlas.errors import AtlasError, UsageError, disk_failures

FAILED, WRONG_CALL, INTERRUPTED = 1, 2, 130


def main() -> None:
    gc.set_threshold(50_000)  # imports make no garbage, yet would set off collection after collection
    try:
        _run()
    except AtlasError as error:
        from umlatlas.cli.output import complain

        complain(str(error))
        sys.exit(WRONG_CALL if isinstance(error, UsageError) else FAILED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        if "torch" not in sys.modules:  # whose Triton would report what is left as leaks
            gc.freeze()  # spares the last search for garbage, which is a fifth of a short command's time


def _run() -> None:
    from umlatlas.cli.app import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name that the terminal's encoding lacks
    with disk_failures("go on"):
        try:
            app(prog_name="umlatlas")
        finally:
            _flush()


def _flush() -> None:
    """Left to the interpreter, a failure here would show as a stack trace."""
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # as after `| head`, which has all that it wants
            raise
