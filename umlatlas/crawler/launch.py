"""Running a crawl in a process of its own: Twisted's reactor can start only once in each."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from umlatlas.crawler.plan import Job
from umlatlas.errors import AtlasError
from umlatlas.records import CrawlReport, OnProgress


def run_crawl(job: Job, on_progress: OnProgress, should_stop: Callable[[], bool] = lambda: False) -> CrawlReport:
    """The job travels on standard input, where a token is safe. Closing that input asks the crawl to stop."""
    command = [sys.executable, "-P", "-m", "umlatlas.crawler.crawl_process"]
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}  # its threads would spin on the decoders' cores
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError, EOFError):
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            while True:
                try:
                    message = pickle.load(process.stdout)
                    if isinstance(message, CrawlReport):
                        return replace(message, interrupted=process.stdin.closed)
                    if isinstance(message, AtlasError):
                        raise message
                    on_progress(message)
                    if should_stop():
                        process.stdin.close()
                except KeyboardInterrupt:
                    if process.stdin.closed:
                        process.kill()
                        raise
                    process.stdin.close()
    raise AtlasError(f"The crawl ended unexpectedly (status {process.returncode}). Run it again to go on from there.")
