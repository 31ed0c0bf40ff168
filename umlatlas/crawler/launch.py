"""Running a crawl in a process of its own: Twisted's reactor can start only once in each."""

import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

from umlatlas.crawler.sources import Source
from umlatlas.errors import AtlasError
from umlatlas.records import CrawlReport, OnProgress
from umlatlas.settings import Settings


@dataclass(frozen=True)
class Job:
    settings: Settings
    sources: list[Source]
    refetch: bool = False


def run_crawl(job: Job, on_progress: OnProgress) -> CrawlReport:
    """The job travels on standard input, where a token is safe. Closing that input asks the crawl to stop."""
    command = [sys.executable, "-P", "-m", "umlatlas.crawler.crawl_process"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError, EOFError):
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            while True:
                try:
                    message = pickle.load(process.stdout)
                    if isinstance(message, CrawlReport):
                        return message
                    if isinstance(message, AtlasError):
                        raise message
                    on_progress(message)
                except KeyboardInterrupt:
                    if process.stdin.closed:
                        process.kill()
                        raise
                    process.stdin.close()
    raise AtlasError(f"The crawl ended unexpectedly (status {process.returncode}). Run it again to go on from there.")
