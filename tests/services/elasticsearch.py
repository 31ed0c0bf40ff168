"""Elasticsearch nodes on loopback, from the small build that Elastic publishes on Maven Central."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.services.install import server_account
from tests.services.layout import HOME, HOST, free_ports

VERSION = "8.19.21"
SHA256 = "215d5f3dbf0609a149f6218a9e47b6ae2df34ebbff3c5754e35f15a5e5393c8a"
ARTIFACT = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{VERSION}:zip"
ARCHIVE = f"org/elasticsearch/distribution/integ-test-zip/elasticsearch/{VERSION}/elasticsearch-{VERSION}.zip"
PROGRAM = HOME / f"elasticsearch-{VERSION}"
VARIABLE = "TEST_ELASTICSEARCH_URL"


class Node:
    def __init__(self, name):
        self.folder = HOME.resolve() / name
        self.config = self.folder / "config"
        self._log = self.folder / "log"
        self._pid = self.folder / "pid"
        self._address = self.folder / "env"
        self._mark = f"-Epath.data={self.folder / 'data'}"

    def url(self):
        """None unless it is up."""
        if self._address.exists() and self._process():
            return self._address.read_text().strip().removeprefix(f"{VARIABLE}=")
        return None

    def prepare(self):
        install()
        self.remove()
        shutil.copytree(PROGRAM / "config", self.config)

    def run(self, tool, *arguments):
        subprocess.run([PROGRAM.resolve() / "bin" / tool, *arguments], env=self._environment(), check=True)

    def start(self, heap="1g", security=None):
        ports = free_ports()
        port = next(ports)
        settings = {
            "discovery.type": "single-node",
            "network.host": HOST,
            "http.port": port,
            "transport.port": next(ports),
            "path.logs": str(self.folder / "logs"),
            "cluster.routing.allocation.disk.threshold_enabled": False,
            "xpack.security.enabled": bool(security),
        }
        (self.config / "elasticsearch.yml").write_text(json.dumps(settings | (security or {})))
        for name in ("logs", "tmp"):
            (self.folder / name).mkdir(exist_ok=True)
        if account := server_account():
            for path in (self.folder, *self.folder.rglob("*")):
                os.chown(path, account["user"], account["group"])
        environment = {"ES_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}", **self._environment()}
        environment["ES_TMPDIR"] = str(self.folder / "tmp")
        with self._log.open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            command = [PROGRAM.resolve() / "bin/elasticsearch", self._mark]
            place = {"cwd": self.folder, "env": environment, "start_new_session": True}
            process = subprocess.Popen(command, **place, **streams, **account)
        self._pid.write_text(str(process.pid))
        self._wait()
        self._address.write_text(f"{VARIABLE}={'https' if security else 'http'}://{HOST}:{port}\n")

    def kill(self):
        if process := self._process():
            os.killpg(process.pid, signal.SIGKILL)  # the launcher and the server

    def remove(self):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _wait(self):
        """It listens a moment before it has recovered its state, and refuses requests until then."""
        deadline = time.monotonic() + 300
        while not all(sign in self._log.read_text() for sign in ("indices into cluster_state", "] started")):
            time.sleep(0.5)
            if not self._process() or time.monotonic() > deadline:
                log = self._log.read_text()[-3000:]
                self.remove()
                sys.exit(f"{log}Elasticsearch did not start.")

    def _process(self):
        with suppress(FileNotFoundError, psutil.Error):
            process = psutil.Process(int(self._pid.read_text()))
            return process if self._mark in process.cmdline() else None
        return None

    def _environment(self):
        java = os.environ.get("ES_JAVA_HOME") or str(Path(shutil.which("java")).resolve().parents[1])
        return os.environ | {"ES_JAVA_HOME": java, "ES_PATH_CONF": str(self.config)}


def shared_node():
    return Node("elasticsearch")


def install():
    if PROGRAM.exists():
        return
    if not (shutil.which("mvn") and shutil.which("java")):
        sys.exit("Elasticsearch is fetched with Maven and needs Java 17 or later. Put mvn and java on the PATH.")
    downloads = HOME / "maven"
    fetch = ["dependency:get", "-Dtransitive=false", f"-Dartifact={ARTIFACT}", f"-Dmaven.repo.local={downloads}"]
    subprocess.run(["mvn", "--batch-mode", "--quiet", *fetch], check=True)
    if hashlib.sha256((downloads / ARCHIVE).read_bytes()).hexdigest() != SHA256:
        sys.exit(f"{downloads / ARCHIVE} does not have the expected checksum.")
    with zipfile.ZipFile(downloads / ARCHIVE) as archive:
        archive.extractall(downloads)
    unpacked = downloads / PROGRAM.name
    for path in (unpacked, *unpacked.rglob("*")):
        path.chmod(0o755)
    unpacked.rename(PROGRAM)
    shutil.rmtree(downloads)
