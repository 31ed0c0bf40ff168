"""A real `umlatlas serve`, and the pictures of the atlas that the tests share."""

import os
import re
import subprocess
from contextlib import contextmanager
from ipaddress import ip_address
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile

import requests

from tests.support import EXAMPLES, UMLATLAS, kill, wait_for

TOKEN = "open-sesame"
SCRIPT = "<img src=x onerror=window.ran=1>"
PAYMENTS = (EXAMPLES / "shop/payment-classes.svg").read_bytes()
STATES = (EXAMPLES / "shop/order-states.png").read_bytes()
NEWER_STATES = (EXAMPLES / "shop/payment-states.png").read_bytes()
SCRIPTED_SVG = (
    (EXAMPLES / "library/library-use-cases.svg")
    .read_bytes()
    .replace(
        b"</svg>",
        b'<script>window.ran = 1</script><text x="2" y="8" font-size="4" onload="window.ran=1">'
        b"booby &lt;/pre&gt;&lt;script&gt;window.ran=1&lt;/script&gt;</text></svg>",
    )
)

_VISITORS = count(1)


class Client(requests.Session):
    def __init__(self, url, headers=()):
        super().__init__()
        self.url, self.trust_env = url, False
        self.headers.update(headers)

    def request(self, method, path, **options):
        return super().request(method, self.url + path, timeout=60, **options)

    def found(self, **query):
        return [hit["id"] for hit in self.get("/api/search", params=query).json()["hits"]]


def through_a_proxy():
    """Each is a new visitor, with a rate limit of their own."""
    return {"X-Forwarded-For": str(ip_address("198.51.100.0") + next(_VISITORS))}


@contextmanager
def serving(data, *options, **environment):
    command = [*UMLATLAS, "serve", "--data", str(data), "--port", "0", *options]
    with NamedTemporaryFile() as log:
        process = subprocess.Popen(command, stderr=log, env=os.environ | environment, start_new_session=True)
        said = Path(log.name).read_text
        try:
            wait_for(lambda: "Serving at" in said() or process.poll() is not None)
            port = re.search(r"http://\S+:(\d+)/", said())
            assert port, said()
            yield f"http://127.0.0.1:{port[1]}"
            process.terminate()
            assert (process.wait(60), "Traceback" in said()) == (0, False), said()
        finally:
            kill(process)
