"""Makes up repositories for the stand-in for GitHub, out of Python's own library and a folder of pictures."""

import random
import subprocess
import sysconfig
from pathlib import Path

from umlatlas.imaging.formats import has_image_name

HISTORIES = 50
WITH_PICTURES = 0.4
MIT = (Path(__file__).parent.parent / "LICENSE").read_bytes()


def make_repositories(github, names, picture_folder):
    """Their sizes are log-normal, with a median near 1 MB. Each has one of a few histories, and a commit of its own."""
    dice = random.Random(0)
    pictures = sorted(file for file in Path(picture_folder).rglob("*") if has_image_name(file.name))
    dice.shuffle(pictures)
    code = [file.read_bytes() for file in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-r]*/*.py"))]
    histories = [_history(github.root / ".histories" / str(each), code, dice) for each in range(HISTORIES)]
    for name in names:
        (folder := github.root / name).mkdir(parents=True)
        subprocess.run(["cp", "-al", dice.choice(histories), folder / ".git"], check=True)
        shown = [pictures.pop() for _ in range(dice.randint(1, 6))] if dice.random() < WITH_PICTURES else []
        files = {f"docs/{file.name}": file.read_bytes() for file in shown}
        readme = f"# {name}\n\n" + "".join(f"## Design\n\n![Overview]({path})\n\n" for path in files)
        _import(folder / ".git", [files | {"README.md": readme.encode(), "LICENSE": MIT}], "from refs/heads/main^0\n")


def _history(folder, code, dice):
    subprocess.run(["git", "init", "--quiet", "--bare", "--template=", "--initial-branch=main", folder], check=True)
    subprocess.run(["git", "-C", folder, "config", "uploadpack.allowFilter", "true"], check=True)
    scale = min(dice.lognormvariate(0, 1.3), 30)
    paths = [f"src/part{each // 12}/module{each}.py" for each in range(int(60 * scale) + 3)]
    commits = [{path: dice.choice(code) + dice.randbytes(40).hex().encode() for path in paths}]
    commits[0]["lib/dependency.jar"] = dice.randbytes(int(400_000 * scale))
    for _ in range(int(30 * scale)):
        commits.append({path: dice.choice(code) + dice.randbytes(40).hex().encode() for path in dice.sample(paths, 2)})
    _import(folder, commits)
    return folder


def _import(folder, commits, parent=""):
    stream = bytearray()
    for files in commits:
        stream += f"commit refs/heads/main\ncommitter A <a@example.org> 1700000000 +0000\ndata 1\n.\n{parent}".encode()
        for path, data in files.items():
            stream += b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data)
    subprocess.run(
        ["git", "-C", folder, "-c", "fastimport.unpackLimit=1", "fast-import", "--quiet"], input=stream, check=True
    )
