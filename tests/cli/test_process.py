"""The command as a process among others."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support import UMLATLAS, cli, write_files

PRINTS = [*UMLATLAS, "--version"]


def test_help_waits_for_no_heavy_library():
    heavy = {"numpy", "sqlalchemy", "scrapy", "torch", "umlatlas.atlas"}
    script = f"import sys, umlatlas.cli.app; print(sys.modules.keys() & {heavy})"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_a_reader_that_has_gone_gets_no_complaint():
    theirs, ours = os.pipe()
    os.close(theirs)
    assert subprocess.run(PRINTS, stdout=ours, stderr=subprocess.PIPE).stderr == b""
    os.close(ours)


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs Linux's always full device")
def test_output_to_a_full_disk_fails_with_a_remedy():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(PRINTS, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n"), "Free some space" in done.stderr) == (1, 1, True)


def test_ctrl_c_is_quiet(tmp_path):
    os.mkfifo(tmp_path / "list")
    with (
        subprocess.Popen(
            [*UMLATLAS, "impact", "learn", "list", "-o", "model"],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job would pass on "ignore"
        ) as process,
        (tmp_path / "list").open("w"),
    ):
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


def test_a_place_that_cannot_be_written_is_refused_before_learning(tmp_path):
    write_files(tmp_path, {"file": ""})
    outcome = cli("transform", "learn", "no-pairs.jsonl", "-o", "file/model")
    assert (outcome.status, "no folder that you can write to" in outcome.err) == (2, True)
