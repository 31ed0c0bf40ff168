"""`make services`: PostgreSQL, Redis, SeaweedFS and Elasticsearch on free loopback ports, with throwaway data."""

import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psycopg
import redis

from tests.cluster import REDIS_DATABASES, object_store
from tests.services.elasticsearch import shared_node
from tests.services.install import install, server_account
from tests.services.layout import ADDRESSES, DATA, HOST, SERVERS, addresses, free_ports, program, running
from tests.services.stop import stop

BUCKET = "umlatlas"


def start():
    install()
    stop()
    shutil.rmtree(DATA, ignore_errors=True)
    DATA.mkdir()
    DATA.chmod(0o755)
    ports = free_ports()
    try:
        found = start_seaweedfs(ports) | start_postgres(next(ports)) | start_redis(next(ports))
        wait_for(lambda: psycopg.connect(found["UMLATLAS_DATABASE_URL"]).close())
        wait_for(lambda: redis.Redis.from_url(found["UMLATLAS_BROKER_URL"]).ping())
        wait_for(lambda: make_bucket(object_store(found)))
    except BaseException:
        stop()
        raise
    ADDRESSES.touch(0o600)
    ADDRESSES.write_text("".join(f"{name}={value}\n" for name, value in found.items()))


def launch(name, *arguments, data=DATA, **options):
    with (data / f"{name}.log").open("w") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        process = subprocess.Popen([program(name), *arguments], cwd=data, start_new_session=True, **streams, **options)
    (data / f"{name}.pid").write_text(str(process.pid))


def start_postgres(port, data=DATA):
    """With the databases that it had, if it has run there before."""
    folder, password_file, account = data / "postgres", data / "postgres.password", server_account()
    if not folder.exists():
        make_postgres(folder, password_file, account)
    options = "-D", folder.name, "-h", HOST, "-p", str(port), "--unix_socket_directories="
    launch("postgres", *options, data=data, **account)
    return {"UMLATLAS_DATABASE_URL": f"postgresql://umlatlas:{password_file.read_text()}@{HOST}:{port}/postgres"}


def make_postgres(folder, password_file, account):
    folder.mkdir(0o700)
    password_file.touch(0o600)
    password_file.write_text(secrets.token_hex(16))
    if account:
        for path in (folder, password_file):
            os.chown(path, account["user"], account["group"])
    login = ["--username=umlatlas", f"--pwfile={password_file.name}", "--auth=scram-sha-256"]
    initdb = [program("initdb"), "--encoding=UTF8", "--no-locale", "--no-sync", *login, folder.name]
    subprocess.run(initdb, cwd=folder.parent, check=True, stdout=subprocess.DEVNULL, **account)


def start_redis(port, data=DATA, password=None):
    password, file = password or secrets.token_hex(16), data / "redis.conf"
    settings = {"bind": HOST, "port": port, "requirepass": password, "databases": REDIS_DATABASES, "save": '""'}
    settings["set-proc-title"] = "no"  # `running` knows a server by its command line
    file.touch(0o600)
    file.write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
    launch("redis-server", file.name, data=data)
    return {"UMLATLAS_BROKER_URL": f"redis://:{password}@{HOST}:{port}/0"}


def start_seaweedfs(ports):
    keys = {"AWS_ACCESS_KEY_ID": secrets.token_hex(8), "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16)}
    parts = ("master", "volume", "filer", "s3")
    listening = {f"{part}.{port}": next(ports) for part in parts for port in ("port", "port.grpc")}
    settings = listening | {
        "ip": HOST,
        "ip.bind": HOST,
        "dir": "seaweedfs",
        "s3": "true",
        "s3.port.iceberg": 0,
        "master.telemetry": "false",
        "master.raftHashicorp": "true",  # elects its only member sooner
        "master.electionTimeout": "1s",
        "master.volumeSizeLimitMB": 1024,
        "volume.max": 64,
        "volume.minFreeSpace": "200MiB",
        "volume.preStopSeconds": 0,
    }
    (DATA / "seaweedfs").mkdir(0o700)
    launch("weed", "server", *(f"-{name}={value}" for name, value in settings.items()), env=os.environ | keys)
    return {"UMLATLAS_FILES_URL": f"s3://{BUCKET}", "AWS_ENDPOINT_URL": f"http://{HOST}:{listening['s3.port']}"} | keys


def make_bucket(store):
    with suppress(FileExistsError):
        store.mkdir(BUCKET)
    # A new master takes some 15 seconds over its first volumes, and holds up every write but the first meanwhile.
    for _ in range(2):
        store.pipe(f"{BUCKET}/probe", os.urandom(3_000_000))
    store.rm_file(f"{BUCKET}/probe")


def wait_for(attempt):
    deadline = time.monotonic() + 120
    while True:
        try:
            return attempt()
        except Exception as error:
            ended = [name for name in SERVERS if not running(name)]
            if ended or time.monotonic() > deadline:
                logs = "".join((DATA / f"{name}.log").read_text()[-2000:] for name in ended)
                sys.exit(f"{logs}The services did not start: {error}\nTheir logs are in {DATA}.")
            time.sleep(0.2)


if __name__ == "__main__":
    if not addresses():
        start()
    print(f"PostgreSQL, Redis and SeaweedFS are running. Their addresses are in {ADDRESSES}.")
    node = shared_node()
    if not node.url():
        node.prepare()
        node.start()
    print(f"Elasticsearch is running at {node.url()}.")
