"""A decoder process: answers pickled calls to an `Examiner` until its input closes."""

import os
import pickle

from umlatlas.errors import AtlasError, UnreadableImage
from umlatlas.imaging.allowance import declare_expendable
from umlatlas.pipelines.child import pipe_to_parent
from umlatlas.pipelines.examiner import Examiner


def main() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # C libraries chatter about every odd file
    calls, answers = os.fdopen(0, "rb"), pipe_to_parent()
    declare_expendable()
    examiner = Examiner(*pickle.load(calls))
    while calls.peek(1):
        job, arguments = pickle.load(calls)
        try:
            answer = getattr(examiner, job)(*arguments)
        except AtlasError as error:
            answer = error
        except Exception as error:  # one odd file must not end a crawl
            answer = UnreadableImage(f"the decoder failed: {error!r}")
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main()
