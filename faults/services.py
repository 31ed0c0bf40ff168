"""PostgreSQL, Redis or Elasticsearch stopped midway. They are those of `make services`, on ports of their own."""

import secrets
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import psycopg
import redis
from elasticsearch import Elasticsearch

from faults import inputs
from faults.case import Case, Skipped, expect, once
from faults.commands import Command
from faults.jobs import Job
from faults.signs import is_crawling
from faults.state import ATLAS, expect_same
from tests.services.elasticsearch import PROGRAM, Node
from tests.services.layout import HOME, free_ports, program
from tests.services.start import start_postgres, start_redis
from tests.services.stop import stop_servers
from tests.support import wait_for

_NO_DATABASE, _NO_REDIS, _NO_ELASTICSEARCH = "Cannot use the database", "Cannot reach Redis", "Elasticsearch at"


class _Cluster:
    """PostgreSQL and Redis. Redis forgets everything when it is stopped."""

    def __init__(self, ending: ExitStack) -> None:
        if not Path(program("postgres")).exists():
            raise Skipped("`make services` installs the servers")
        self._data, ports = Path(tempfile.mkdtemp(prefix="faults-", dir=HOME)), free_ports()
        self._data.chmod(0o755)
        ending.callback(shutil.rmtree, self._data)
        self._starts = {
            "postgres": partial(start_postgres, next(ports), self._data),
            "redis-server": partial(start_redis, next(ports), self._data, secrets.token_hex(16)),
        }
        ending.callback(stop_servers, self._starts, self._data)
        self._urls = {name: self._start(name) for name in self._starts}

    def _start(self, name: str) -> str:
        (url,) = self._starts[name]().values()
        wait_for(partial(_answers, url))
        return str(url)

    @contextmanager
    def without(self, name: str) -> Iterator[None]:
        stop_servers([name], self._data)
        try:
            yield
        finally:
            self._start(name)

    def new_atlas(self) -> dict[str, str]:
        with psycopg.connect(self._urls["postgres"], autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {(name := f'atlas_{secrets.token_hex(4)}')}")
        database = f"{self._urls['postgres'].rpartition('/')[0]}/{name}"
        return {"UMLATLAS_DATABASE_URL": database, "UMLATLAS_BROKER_URL": self._urls["redis-server"]}


def _answers(url: str) -> bool:
    try:
        with redis.Redis.from_url(url) if url.startswith("redis") else psycopg.connect(url) as connection:
            return not isinstance(connection, redis.Redis) or bool(connection.ping())
    except (redis.ConnectionError, psycopg.OperationalError):
        return False


def cases(folder: Path, ending: ExitStack) -> Iterator[Case]:
    cluster, sources = once(partial(_Cluster, ending)), (inputs.pictures(), inputs.site(ending).url)
    for fault, name, run in (
        ("PostgreSQL", "crawl", partial(_command_loses_postgresql, [inputs.crawl_of(*sources)])),
        ("PostgreSQL", "read", partial(_command_loses_postgresql, [inputs.crawl_of(sources[0]), ["read"]])),
        ("PostgreSQL", "worker", partial(_worker_loses_postgresql, sources)),
        ("Redis", "worker and crawl --queue", partial(_worker_loses_redis, sources)),
    ):
        yield Case(f"{fault} stopped midway", name, partial(run, cluster), "quiet")
    yield Case(
        "Elasticsearch stopped midway", "crawl, reindex and search", partial(_lose_elasticsearch, sources), "quiet"
    )


def _undisturbed(commands: Sequence[Sequence[str]], settings: dict[str, str], folder: Path) -> dict[str, list[str]]:
    folder.mkdir()
    for arguments in commands:
        Job(arguments, settings=settings).run(folder)
    return Job([], settings=settings).state(folder)


def _has(settings: dict[str, str], rows: str) -> bool:
    try:
        with psycopg.connect(settings["UMLATLAS_DATABASE_URL"]) as connection:
            return connection.execute(f"SELECT 1 FROM {rows}").fetchone() is not None
    except psycopg.errors.UndefinedTable:
        return False


def _pause_when(command: Command, is_midway: Callable[[], object]) -> None:
    expect(command.until(is_midway, 0.01), f"it ended before the server could be stopped: {command.said}")
    command.signal_all(signal.SIGSTOP)


def _command_loses_postgresql(commands: Sequence[Sequence[str]], cluster: Callable[[], _Cluster], folder: Path) -> None:
    wanted = _undisturbed(commands, cluster().new_atlas(), folder / "undisturbed")
    *earlier, job = (Job(each, settings=settings) for settings in [cluster().new_atlas()] for each in commands)
    job.prepare(work := folder / "work")
    for each in earlier:
        each.run(work)
    with job.start(work) as command:
        rows = "readings WHERE version > 0" if earlier else "tasks WHERE state = 'working'"
        _pause_when(command, partial(_has, dict(job.settings), rows))
        with cluster().without("postgres"):
            command.signal_all(signal.SIGCONT)
            command.complains(_NO_DATABASE)
    job.expect_recovery(work, wanted)


@contextmanager
def _worker(crawls: Sequence[Sequence[str]], cluster: _Cluster, folder: Path) -> Iterator[tuple[Command, list[Job]]]:
    """At work on the first of the crawls, and paused. Afterwards it has to finish all that were queued."""
    wanted = _undisturbed(crawls, cluster.new_atlas(), folder / "undisturbed")
    settings = cluster.new_atlas() | {"UMLATLAS_FILES_URL": str(folder / "work" / ATLAS / "files")}
    queues = [Job([*each, "--queue"], settings=settings) for each in crawls]
    (job := Job(["worker"], settings=settings)).prepare(work := folder / "work")
    queues[0].run(work)
    with job.start(work) as worker:
        _pause_when(worker, partial(is_crawling, work))
        yield worker, queues
        worker.until(lambda: not _has(settings, "runs WHERE ended IS NULL"), 0.5)  # each look costs a login
        wait_for(lambda: not is_crawling(work))
        worker.process.terminate()
        worker.succeeds()
    job.expect_clean(work)
    expect_same(job.state(work), wanted)


def _worker_loses_postgresql(sources: Sequence[str], cluster: Callable[[], _Cluster], folder: Path) -> None:
    with _worker([inputs.crawl_of(*sources)], cluster(), folder) as (worker, _), cluster().without("postgres"):
        worker.signal_all(signal.SIGCONT)
        wait_for(lambda: _NO_DATABASE in worker.said)


def _worker_loses_redis(sources: Sequence[str], cluster: Callable[[], _Cluster], folder: Path) -> None:
    crawls = [inputs.crawl_of(each) for each in sources]
    with _worker(crawls, cluster(), folder) as (worker, queues), cluster().without("redis-server"):
        worker.signal_all(signal.SIGCONT)
        with queues[1].start(folder / "work") as command:
            command.complains(_NO_REDIS)
        wait_for(lambda: "onnect" in worker.said)


def _lose_elasticsearch(sources: Sequence[str], folder: Path) -> None:
    """All in one outage, since the server is slow to start."""
    if not PROGRAM.exists():
        raise Skipped("`make services` installs the server")
    with ExitStack() as ending:
        ending.callback((node := Node(f"faults-{folder.name}")).remove)
        node.prepare()
        node.start(heap="512m")

        def on_server(job: Job, index: str) -> Job:
            return replace(
                job, settings={"UMLATLAS_ELASTICSEARCH_URL": node.url(), "UMLATLAS_ELASTICSEARCH_INDEX": index}
            )

        jobs = {"crawl": Job(inputs.crawl_of(*sources)), "reindex": Job(["reindex"], inputs.large_atlas())}
        wanted, commands = {}, {}
        client = ending.enter_context(Elasticsearch(node.url()))
        signs = {
            "crawl": lambda: is_crawling(folder / "crawl"),
            "reindex": lambda: client.indices.get_alias(index="reindex-*").body,
        }
        for name, job in jobs.items():
            wanted[name] = on_server(job, f"calm{name}").undisturbed(folder / f"undisturbed-{name}")
            job.prepare(folder / name)
            commands[name] = ending.enter_context(on_server(job, name).start(folder / name))
            _pause_when(commands[name], signs[name])
        search = on_server(Job(["search", "order"]), "crawl")
        node.kill()
        for name, command in commands.items():
            command.signal_all(signal.SIGCONT)
            command.complains(_NO_ELASTICSEARCH, status=0 if name == "crawl" else 1)  # a crawl loses nothing by it
        with search.start(folder / "crawl") as command:
            command.complains(_NO_ELASTICSEARCH)
        node.start(heap="512m")
        Elasticsearch(node.url()).cluster.health(wait_for_status="yellow")
        for name, job in jobs.items():
            on_server(job, name).expect_recovery(folder / name, wanted[name])
