"""The migrations on a Postgres server and Celery on Redis, through testcontainers, with the parts run from here."""

import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

import httpx
import psycopg
import pytest
from testcontainers.core.container import DockerContainer

from hive_core.home import Home
from hive_core.jobs import celery_app
from hive_core.keys import owner_token
from hive_core.settings import DATABASE_SERVICES, LINKED_PARTS, Settings
from hive_infra.keyring import make_keys
from hive_infra.provision import provision
from hive_work.runs.lifecycle import QUEUE, TASK_NAME
from tests.infra.schema_checks import assert_each_role_has_only_its_schema, assert_migrations_match_declared_tables
from tests.support.api import Owner, eventually
from tests.support.install import clean_environment, free_port

pytestmark = [pytest.mark.compose, pytest.mark.timeout(1200)]


def server(image, port, loopback_port):
    container = DockerContainer(image)
    container.ports[f"{port}/tcp"] = ("127.0.0.1", loopback_port)  # `with_bind_ports` would open it to the network.
    return container


@pytest.fixture(scope="module")
def settings(engine, tmp_path_factory):
    home, port, postgres_port, redis_port = Home(tmp_path_factory.mktemp("servers")), *(free_port() for _ in range(3))
    make_keys(home)
    settings = Settings(home, f"http://127.0.0.1:{port}", f"127.0.0.1:{postgres_port}", f"127.0.0.1:{redis_port}")
    postgres = server("pgvector/pgvector:pg18", 5432, postgres_port)
    postgres.with_env("POSTGRES_PASSWORD", settings.key("postgres", "superuser.password"))
    redis = server("redis:8", 6379, redis_port)
    redis.with_command(["redis-server", "--requirepass", settings.key("work", "broker.password")])
    with postgres, redis:
        provision(settings)
        yield settings


@pytest.fixture
def owner(settings):
    environment = clean_environment(
        HIVE_HOME=str(settings.home.root),
        HIVE_PORT=settings.gateway_url.rpartition(":")[2],
        HIVE_GATEWAY_URL=settings.gateway_url,
        HIVE_DATABASE=settings.database_address,
        HIVE_REDIS=settings.redis_address,
    )
    owner = Owner(settings.gateway_url, owner_token(settings.home))

    def is_healthy():
        with suppress(httpx.TransportError):
            return owner.get("/health").status_code == 200

    with ExitStack() as running:
        for part in ("gateway", *LINKED_PARTS):
            process = subprocess.Popen([sys.executable, "-m", "hive_infra.container", part], env=environment)
            running.enter_context(process)
            running.callback(process.terminate)
        eventually(is_healthy, 120)
        yield owner


def query(settings, service, statement, *values):
    with psycopg.connect(settings.database_url(service, "postgresql")) as db:
        return db.execute(statement, values).fetchall()


def test_the_migrations_can_be_repeated_and_make_the_declared_tables(settings):
    def state():
        # A table that was made again would have a new oid.
        tables = "SELECT oid, relname FROM pg_class WHERE relnamespace = current_schema::regnamespace ORDER BY 1"
        versions = "TABLE alembic_version ORDER BY 1"
        return [query(settings, service, asked) for service in DATABASE_SERVICES for asked in (tables, versions)]

    before = state()
    provision(settings)
    assert all(before) and state() == before
    assert_migrations_match_declared_tables(settings)


def test_a_role_reaches_only_its_own_schema(settings):
    assert_each_role_has_only_its_schema(settings)


def test_a_duplicate_delivery_does_nothing(settings, owner, model):
    released = threading.Event()
    model.script = lambda prompt: prompt.task if prompt.task != "first" or released.wait(120) else "never released"
    agent, celery = owner.new_agent(model.url), celery_app(settings)
    job_id = owner.call("subagents.spawn", task="first", agent=agent)["jobId"]

    def deliver_again():
        for run_id in (job_id, job_id, "job_that_does_not_exist"):
            celery.send_task(TASK_NAME, [run_id], queue=QUEUE)
        # The queue is first in, first out, so the copies were taken before this job.
        assert owner.call("subagents.run", task="later", agent=agent, timeoutSeconds=60)["result"] == "later"

    eventually(lambda: model.received)
    deliver_again()
    released.set()
    assert owner.job(job_id, "done")["result"] == "first"
    deliver_again()
    assert [prompt.task for prompt in model.prompts] == ["first", "later", "later"]
    assert query(settings, "work", "SELECT fence, steps FROM runs WHERE id = %s", job_id) == [(1, 1)]
