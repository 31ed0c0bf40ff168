"""Installs the servers from conda-forge."""

import os
import pwd
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.services.layout import HOME, PROGRAMS, SERVERS, program

PACKAGES = ("postgresql=18", "redis-server=8", "seaweedfs=4.18")


def install():
    if all(Path(program(name)).exists() for name in SERVERS):
        return
    if not shutil.which("micromamba"):
        sys.exit(
            "The services are installed with micromamba, which is not on the PATH. It is a single program: get it\n"
            "with `brew install micromamba` or `conda install -c conda-forge micromamba`, or as the page\n"
            '"Micromamba Installation" of the Mamba documentation describes. Then run `make services` again.'
        )
    make_home()
    channel = ["--override-channels", "--channel=conda-forge"]
    create = ["micromamba", "create", "--quiet", "--yes", f"--prefix={PROGRAMS.resolve()}", *channel, *PACKAGES]
    subprocess.run(create, check=True, umask=0o022)


def server_account():
    """Arguments for `subprocess`. PostgreSQL and Elasticsearch refuse to run as root."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def make_home():
    """`nobody` cannot enter a checkout under a private folder such as /root, so there the home is a link."""
    if not HOME.exists():
        HOME.unlink(missing_ok=True)
        if server_account() and not all(folder.stat().st_mode & stat.S_IXOTH for folder in HOME.parents):
            HOME.symlink_to(tempfile.mkdtemp(prefix="umlatlas-services-", dir="/var/tmp"))
        else:
            HOME.mkdir()
    HOME.chmod(0o755)
