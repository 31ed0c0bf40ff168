import os
import time
from contextlib import closing

import psutil
import pytest

from tests.support import SEQUENCE
from umlatlas.errors import UnreadableImage
from umlatlas.pipelines import decoders
from umlatlas.settings import load_settings


def stopped_decoder():
    decoder = max(psutil.Process().children(), key=psutil.Process.create_time)  # an open atlas may have its own
    decoder.suspend()
    return decoder


@pytest.fixture
def pool():
    with closing(decoders.Decoders(load_settings(workers=1))) as opened:
        opened.describe_model().result()
        yield opened


def test_a_decoder_that_hangs_costs_one_image(pool, monkeypatch):
    stopped_decoder()
    with monkeypatch.context() as patch, pytest.raises(UnreadableImage, match="took over 1 s"):
        patch.setattr(decoders, "SECONDS_PER_IMAGE", 1)
        pool.examine(SEQUENCE).result()
    assert pool.examine(SEQUENCE).result().verdict.type == "sequence"


def test_a_decoder_that_crashes_costs_one_image(pool):
    decoder, answer = stopped_decoder(), pool.examine(SEQUENCE)
    time.sleep(0.5)
    decoder.kill()
    with pytest.raises(UnreadableImage, match="crashed"):
        answer.result()
    assert pool.examine(SEQUENCE).result().verdict.type == "sequence"


def test_a_decoder_that_is_killed_while_idle_costs_none(pool):
    (decoder := stopped_decoder()).kill()
    os.waitid(os.P_PID, decoder.pid, os.WEXITED | os.WNOWAIT)
    assert pool.examine(SEQUENCE).result().verdict.type == "sequence"
