"""A decoder process: answers pickled calls to an `Examiner` until its input closes."""

import faulthandler
import os
import pickle
import signal

from umlatlas.errors import AtlasError, UnreadableImage
from umlatlas.pipelines.examiner import Examiner


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    calls, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)  # C libraries chatter about every odd file
    examiner = Examiner(*pickle.load(calls))
    while calls.peek(1):
        job, arguments, seconds = pickle.load(calls)
        # This watchdog is a C thread, so it ends the process even inside a decoder that never returns.
        faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
        try:
            answer = getattr(examiner, job)(*arguments)
        except AtlasError as error:
            answer = error
        except Exception as error:  # one odd file must not end a crawl
            answer = UnreadableImage(f"the decoder failed: {error!r}")
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main()
