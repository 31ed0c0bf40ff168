"""Pictures and commands that the tests share."""

import csv
import hashlib
import io
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageDraw

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SEQUENCE = (EXAMPLES / "shop/checkout-sequence.png").read_bytes()
CLASSES = (EXAMPLES / "shop/order-classes.png").read_bytes()
USE_CASES = (EXAMPLES / "shop/shop-use-cases.png").read_bytes()
CHART = (EXAMPLES / "shop/monthly-orders-chart.png").read_bytes()
UMLATLAS = [sys.executable, "-m", "umlatlas"]


def id_of(data):
    return hashlib.sha256(data).hexdigest()


def opened(data):
    return Image.open(io.BytesIO(data)).convert("RGB")


def encoded(image, image_format="PNG", **options):
    image.save(buffer := io.BytesIO(), image_format, **options)
    return buffer.getvalue()


def scaled(data, factor):
    image = opened(data)
    return encoded(image.resize((int(image.width * factor), int(image.height * factor)), Image.Resampling.LANCZOS))


def annotated(data, words):
    image = opened(data)
    ImageDraw.Draw(image).text((image.width // 2, 4), words, fill="black", font_size=13)
    return encoded(image)


def files_in(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def csv_rows(file):
    return list(csv.DictReader(io.StringIO(Path(file).read_text(encoding="utf-8-sig"))))


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def counts(report):
    return report.seen, report.kept, report.duplicates, report.rejected, report.failed


def contents(atlas):
    """All that two atlases of the same sources should share: everything but times and where the files lie."""
    diagrams = [
        replace(hit, file=None, sightings=[replace(each, first_seen="", last_seen="") for each in hit.sightings])
        for hit in atlas.search(limit=100_000).hits
    ]
    return atlas.stats(), diagrams, [replace(source, tried="") for source in atlas.sources()]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


@contextmanager
def started(*arguments):
    """A command in the background, with a process group of its own."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on "ignore"
    process = subprocess.Popen([*UMLATLAS, *map(str, arguments)], start_new_session=True, stdout=subprocess.DEVNULL)
    signal.signal(signal.SIGINT, before)
    try:
        yield process
    finally:
        kill(process)


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


def cli(*arguments, **environment):
    done = subprocess.run(
        [*UMLATLAS, *map(str, arguments)], capture_output=True, text=True, env=os.environ | environment, timeout=300
    )
    assert "Traceback" not in done.stderr, done.stderr
    return Outcome(done.returncode, done.stdout, done.stderr)
