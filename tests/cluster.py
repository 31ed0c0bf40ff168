"""A cluster's shared state, fresh for each use, on the servers that `make services` starts."""

import os
import uuid
from contextlib import contextmanager, suppress

import psycopg
import pytest
import redis
import s3fs

from tests.services.layout import addresses

REDIS_DATABASES = 64
NOT_UP = "the services are not up: run `make services`"


@pytest.fixture
def cluster(monkeypatch):
    if not addresses():
        (pytest.fail if os.environ.get("REQUIRE_SERVICES") else pytest.skip)(NOT_UP)
    with fresh_cluster() as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield variables


@contextmanager
def fresh_cluster():
    """Yields the environment variables for an empty database, queue and file store, and removes those afterwards."""
    if not (shared := addresses()):
        raise RuntimeError(NOT_UP)
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(shared["UMLATLAS_DATABASE_URL"], autocommit=True) as admin:
        variables = shared | {
            "UMLATLAS_DATABASE_URL": f"{shared['UMLATLAS_DATABASE_URL'].rpartition('/')[0]}/{name}",
            "UMLATLAS_BROKER_URL": f"{shared['UMLATLAS_BROKER_URL'].rpartition('/')[0]}/{lease_redis_database(admin)}",
            "UMLATLAS_FILES_URL": f"{shared['UMLATLAS_FILES_URL']}/{name}",
        }
        with redis.Redis.from_url(variables["UMLATLAS_BROKER_URL"]) as broker:
            broker.flushdb()
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield variables
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
            with suppress(FileNotFoundError):
                object_store(variables).rm(variables["UMLATLAS_FILES_URL"], recursive=True)


def lease_redis_database(admin):
    """Runs side by side must not flush each other's queues. The lock ends with the connection, even after a kill."""
    for number in range(1, REDIS_DATABASES):
        if admin.execute("SELECT pg_try_advisory_lock(%s)", [number]).fetchone()[0]:
            return number
    raise RuntimeError("every Redis database is in use")


def object_store(variables):
    return s3fs.S3FileSystem(
        endpoint_url=variables["AWS_ENDPOINT_URL"],
        key=variables["AWS_ACCESS_KEY_ID"],
        secret=variables["AWS_SECRET_ACCESS_KEY"],
        config_kwargs={"proxies": {}},
        use_listings_cache=False,
    )
