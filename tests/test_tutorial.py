import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import EXAMPLES, ROOT, csv_rows
from tests.web.served import Client, serving
from umlatlas import Atlas


def review_on_the_page():
    with serving("atlas") as url, Client(url) as client:
        assert client.get("/review").ok
        (first,) = client.get("/api/review/queue?limit=1").json()["pictures"]
        assert client.post("/api/review/labels", json={"types": {first["id"]: first["suggestion"]}}).ok


def fill_in(sheet):
    with Atlas("atlas") as atlas:
        rows = [f"{row['id']},{atlas.show(row['id']).type}\n" for row in csv_rows(sheet)]
    Path(sheet).write_text("".join(["id,label\n", *rows]))


def test_the_tutorial_runs_as_written(offline_hub, capsys):
    shutil.copytree(EXAMPLES, "examples")
    Path(".git").mkdir()  # it is run in a checkout
    environment, said = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}, ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL):
        if language == "python":
            exec(block, {})
            continue
        for command in map(shlex.split, block.splitlines()):
            if command == ["umlatlas", "serve"]:
                review_on_the_page()
                continue
            if command[1:3] == ["review", "import"]:
                fill_in(command[3])
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, (command, done.stderr)
            said += done.stdout
    assert "validation" in capsys.readouterr().out
    assert re.search(r"right type\) +100.0% \[", said) and re.search(
        r"Verified the hashes of (\d\d) of the manifest's \1", said
    )
