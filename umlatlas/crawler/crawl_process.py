"""The process of one crawl. `launch` is the other end of its pipes."""

import gc
import os
import pickle
import signal
import sys
from contextlib import closing, suppress

from umlatlas.crawler.plan import Job
from umlatlas.errors import AtlasError
from umlatlas.pipelines.decoders import Decoders


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent turns Ctrl-C into a request to stop
    messages = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)

    def send(message: object) -> None:
        with suppress(BrokenPipeError):
            messages.write(pickle.dumps(message))

    job: Job = pickle.load(sys.stdin.buffer)
    with closing(Decoders(job.settings)) as decoders:
        model = decoders.describe_model()  # a decoder starts on another core while this one imports Scrapy
        gc.disable()  # imports make no garbage, yet would set off a collection after collection
        from umlatlas.crawler.runner import crawl
        from umlatlas.pipelines.workspace import Workspace

        gc.freeze()
        gc.enable()
        try:
            with closing(Workspace(job.settings, decoders, model, job.refetch, job.only)) as workspace:
                outcome: object = crawl(workspace, job, send)
        except AtlasError as error:
            outcome = error
    send(outcome)
    os._exit(0)  # everything is closed; tearing down Scrapy's modules would only keep the caller waiting


if __name__ == "__main__":
    main()
