"""`python -m faults [GROUP...]`: runs the faults, and prints how many of each the product withstood."""

import argparse
import os
import shutil
import socket
import sys
import tempfile
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, chdir, contextmanager
from importlib import import_module
from pathlib import Path

from faults.case import Case, Failed, Skipped, expect
from umlatlas.cli.output import print_table
from umlatlas.settings import usable_cores

GROUPS = ("servers", "decoders", "kills", "disks", "rivals", "services", "limits")
_VERDICTS = ("passed", "failed", "skipped")
_MOST_WAITING = 64


def main() -> int:
    parser = argparse.ArgumentParser("python -m faults", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--only", default="", metavar="TEXT", help="just the cases whose names hold this")
    asked = parser.parse_args()
    if unknown := set(asked.groups) - set(GROUPS):
        parser.error(f"there is no group {min(unknown)}; choose from {', '.join(GROUPS)}")
    home = Path(tempfile.mkdtemp(prefix="umlatlas-faults-"))
    sys.setswitchinterval(0.0005)  # or a thread that compares atlases would make one that times a kill late
    with _isolated(home):
        counts = _run(asked.groups or GROUPS, asked.only, home)
    total = sum(counts.values(), Counter[str]())
    rows = [*counts.items(), (("", "all"), total)]
    print_table(("group", "fault", *_VERDICTS), ((*row, *(count[each] for each in _VERDICTS)) for row, count in rows))
    if total["failed"]:
        print(f"What the failed cases left is in {home}.", file=sys.stderr)
    else:
        shutil.rmtree(home)
    return 1 if total["failed"] or not total else 0


@contextmanager
def _isolated(home: Path) -> Iterator[None]:
    """No setting, the user's or a default, may lead a fault to a real atlas or server."""
    for name in [name for name in os.environ if name.startswith(("UMLATLAS_", "GITHUB_TOKEN", "AWS_"))]:
        del os.environ[name]
    with socket.socket() as deaf, chdir(home):
        deaf.bind(("127.0.0.1", 0))
        os.environ |= {
            "UMLATLAS_GITHUB_API_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}",
            "UMLATLAS_WORKERS": "1",
            "XDG_CACHE_HOME": str(home / "cache"),
            "PYTHONPATH": str(Path(__file__).parent.parent),
            "no_proxy": "127.0.0.1,localhost",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            **dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2020-01-01T00:00:00Z"),  # for equal commits
        }
        yield


def _run(groups: Iterable[str], only: str, home: Path) -> dict[tuple[str, str], Counter[str]]:
    verdicts: dict[tuple[str, str], list[Future[str]]] = defaultdict(list)
    with ExitStack() as ending:
        sizes = {"a core": usable_cores(), "quiet": 1, "patience": _MOST_WAITING}
        pools = {needs: ThreadPoolExecutor(size) for needs, size in sizes.items()}
        try:
            for group in groups:
                (folder := home / group).mkdir()
                cases = _cases_of(group, only, folder, ending)
                for needs in ("patience", "a core", "quiet"):
                    begun = [(each, pools[needs].submit(_judge, each, folder)) for each in cases if each.needs == needs]
                    for case, verdict in begun:
                        verdicts[group, case.fault].append(verdict)
                    wait([verdict for _, verdict in begun if needs != "patience"])
            return {row: Counter(each.result() for each in futures) for row, futures in verdicts.items()}
        finally:
            for pool in pools.values():
                pool.shutdown(cancel_futures=True)


def _cases_of(group: str, only: str, folder: Path, ending: ExitStack) -> list[Case]:
    try:
        return [each for each in import_module(f"faults.{group}").cases(folder, ending) if only in _title(each)]
    except Failed as failure:  # the other groups still run
        why = str(failure)
        return [Case("its preparation", group, lambda _: expect(False, why))]


def _judge(case: Case, group_folder: Path) -> str:
    folder, verdict, why = Path(tempfile.mkdtemp(dir=group_folder)), "passed", ""
    try:
        if isinstance(remark := case.run(folder), str):
            why = f": {remark}"
    except Skipped as reason:
        verdict, why = "skipped", f": {reason}"
    except Exception as error:
        verdict, why = "failed", f" in {folder}: {error if isinstance(error, Failed) else traceback.format_exc()}"
    if verdict != "failed":
        shutil.rmtree(folder, ignore_errors=True)
    sys.stderr.write(f"{verdict:8}{_title(case)}{why}\n")
    return verdict


def _title(case: Case) -> str:
    return f"{case.fault}, {case.name}"


if __name__ == "__main__":
    sys.exit(main())
