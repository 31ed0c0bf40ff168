import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from umlatlas.errors import UsageError
from umlatlas.settings import load_settings


def test_the_file_and_variables_as_people_write_them(monkeypatch):
    Path("umlatlas.toml").write_bytes(b'\xef\xbb\xbfMax-Pages = "20"\r\ndevice = "CPU"\r\nmodel = ""\r\n')
    for name, value in {"KEEP": "ER, Use case", "FORKS": "yes\r", "DEPTH": " "}.items():
        monkeypatch.setenv(f"UMLATLAS_{name}", value)
    it = load_settings()
    assert (it.max_pages, it.device, it.model, it.depth) == (20, "cpu", None, 8)
    assert (it.keep, it.forks) == (("er", "use_case"), True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"wokers = 2", "wokers in umlatlas.toml: there is no such setting. Did you mean workers"),
        (b"workers = 0", "workers in umlatlas.toml: 0"),
        (b"delay = nan", "delay in umlatlas.toml: nan"),
        (b"data = 3", "data in umlatlas.toml: it should be a text"),
        (b"[umlatlas]\ndepth = 2", r"Remove the line \[umlatlas\]"),
        (b"device = cpu", "line 1"),
        pytest.param(b"a = " + b"9" * 5000, "not TOML", id="long"),
        pytest.param(b"a = " + b"[" * 5000, "not TOML", id="deep"),
        ("depth = 2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_in_the_file_is_named(content, message):
    Path("umlatlas.toml").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        load_settings()


def test_a_bad_variable_is_named_and_a_secret_is_not_shown(monkeypatch):
    monkeypatch.setenv("UMLATLAS_DATABASE_URL", "mysql://ada:hush@127.0.0.1/x")
    with pytest.raises(UsageError, match="UMLATLAS_DATABASE_URL") as raised:
        load_settings()
    assert "hush" not in str(raised.value)
    assert "hush" not in repr(load_settings(database_url="postgresql://ada:hush@127.0.0.1/x"))


def test_a_misspelt_variable_gets_a_warning(monkeypatch, caplog):
    monkeypatch.setenv("UMLATLAS_WORKER", "2")
    monkeypatch.setenv("UMLATLAS_SERVICE_HOST", "127.0.0.1")
    load_settings()
    assert caplog.messages == ["Warning: UMLATLAS_WORKER is no setting, and is ignored. Did you mean UMLATLAS_WORKERS?"]


def test_a_crawls_process_receives_settings_without_pydantic():
    script = "import pickle, sys, umlatlas.crawler.plan; pickle.load(sys.stdin.buffer); exit('pydantic' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], input=pickle.dumps(load_settings(web_token="x")), check=True)
