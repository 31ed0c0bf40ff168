"""The process of one crawl. `launch` is the other end of its pipes."""

import gc
import os
import pickle
import sys
from contextlib import closing, suppress

from umlatlas.crawler.plan import Job
from umlatlas.errors import AtlasError, disk_failures
from umlatlas.pipelines.child import pipe_to_parent
from umlatlas.pipelines.decoders import Decoders


def main() -> None:
    messages = pipe_to_parent()

    def send(message: object) -> None:
        with suppress(BrokenPipeError):
            pickle.dump(message, messages)
            messages.flush()

    job: Job = pickle.load(sys.stdin.buffer)
    with closing(Decoders(job.settings)) as decoders:
        model, _ = decoders.describe_model(), decoders.describe_model()  # two start while this process imports Scrapy
        gc.disable()  # imports make no garbage, yet would set off a collection after collection
        from umlatlas.crawler.runner import crawl
        from umlatlas.pipelines.workspace import Workspace

        gc.freeze()
        gc.enable()
        try:
            with (
                disk_failures(f"write to {job.settings.data}"),
                closing(Workspace(job.settings, decoders, model, job.refetch, job.only)) as workspace,
            ):
                outcome: object = crawl(workspace, job, send)
        except AtlasError as error:
            outcome = error
    send(outcome)
    os._exit(0)  # everything is closed; tearing down Scrapy's modules would only keep the caller waiting


if __name__ == "__main__":
    main()
