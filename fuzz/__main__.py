"""`python -m fuzz [TARGET...]`: looks for inputs that make a parser fail, hang, or take more than linear time."""

import argparse
import multiprocessing
import os
import resource
import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import atheris

from fuzz.target import Target

_MODULES = ("crawled", "pictures", "models", "typed")
_GRACE = 60


def main() -> int:
    targets = {name: each for module in _MODULES for name, each in import_module(f"fuzz.{module}").TARGETS.items()}
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(targets)}; by default all")
    parser.add_argument("--seconds", type=int, default=20, metavar="N", help="of CPU time for each; by default 20")
    parser.add_argument("--case", type=Path, metavar="FILE", help="give the targets just this input, such as a finding")
    asked = parser.parse_args()
    if unknown := set(asked.targets) - set(targets):
        parser.error(f"there is no target {min(unknown)}; choose from {', '.join(targets)}")
    chosen = {name: targets[name] for name in asked.targets or targets}
    if asked.case:
        _replay(asked.case.read_bytes(), chosen)
        return 0
    home = Path(tempfile.mkdtemp(prefix="umlatlas-fuzz-"))
    print(f"{'target':16}{'executions':>12}  findings")
    findings = [finding for name, target in chosen.items() for finding in _fuzz(target, home / name, asked.seconds)]
    if findings:
        print(f"Their inputs are in {home}. Repeat one with: python -m fuzz TARGET --case FILE", file=sys.stderr)
    else:
        shutil.rmtree(home)
    return 1 if findings else 0


def _replay(data: bytes, targets: dict[str, Target]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for target in targets.values():
            target.read(data)


def _fuzz(target: Target, folder: Path, seconds: int) -> list[str]:
    """In a process of its own, since libFuzzer never returns."""
    from fuzz.trial import Trial

    def work() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds + _GRACE,) * 2)  # nothing else stops a C library
        os.chdir(folder / "work")
        os.dup2(os.open(folder / "log", os.O_WRONLY | os.O_CREAT), sys.stderr.fileno())
        Trial(target, folder / "findings", counts.put).run(seconds, folder / "corpus")

    counts: multiprocessing.SimpleQueue[int] = multiprocessing.SimpleQueue()
    for name in ("work", "corpus", "findings"):
        (folder / name).mkdir(parents=True)
    (process := multiprocessing.get_context("fork").Process(target=work)).start()
    process.join()
    findings = sorted(file.name for file in (folder / "findings").iterdir())
    if not (executed := 0 if counts.empty() else counts.get()):
        findings.append("it ended early: see its log")
    print(f"{folder.name:16}{executed:12,}  {', '.join(findings) or 'none'}", flush=True)
    return findings


if __name__ == "__main__":
    with atheris.instrument_imports(include=["umlatlas"]):
        sys.exit(main())
