import os
import signal
import time
from contextlib import closing

import psutil
import pytest

from tests.support import SEQUENCE
from umlatlas.errors import UnreadableImage
from umlatlas.pipelines import decoders
from umlatlas.settings import load_settings

SLOW_SVG = (
    b'<svg xmlns="http://www.w3.org/2000/svg" width="2000" height="2000"><filter id="f"><feTurbulence '
    b'baseFrequency="0.1" numOctaves="9"/></filter>'
    + b'<rect width="2000" height="2000" filter="url(#f)"/>' * 500
    + b"</svg>"
)


@pytest.fixture
def pool():
    with closing(decoders.Decoders(load_settings(workers=1))) as opened:
        opened.describe_model().result()
        yield opened


def test_a_decoder_that_hangs_costs_one_image(pool, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(UnreadableImage, match="took over 1 s"):
        patch.setattr(decoders, "SECONDS_PER_IMAGE", 1)
        pool.examine(SLOW_SVG).result()
    assert pool.examine(SEQUENCE).result().verdict.type == "sequence"


def test_a_decoder_that_crashes_costs_one_image(pool):
    answer = pool.examine(SLOW_SVG)
    time.sleep(0.1)
    decoder = max(psutil.Process().children(), key=psutil.Process.create_time)  # an open atlas may have its own
    os.kill(decoder.pid, signal.SIGKILL)
    with pytest.raises(UnreadableImage, match="crashed"):
        answer.result()
    assert pool.examine(SEQUENCE).result().verdict.type == "sequence"
