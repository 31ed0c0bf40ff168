"""Pictures and commands that the tests share."""

import hashlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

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


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def counts(report):
    return report.seen, report.kept, report.duplicates, report.rejected, report.failed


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
