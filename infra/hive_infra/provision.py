"""Prepares Postgres: a role and a schema for each service, the migrations, and the embedded queue."""

import time
from typing import Final

import psycopg
from pgmq.install import get_embedded_install_sql
from psycopg import sql

from hive_core.database.migrate import migrate
from hive_core.errors import StartupError
from hive_core.keys import derive
from hive_core.settings import DATABASE_NAME, DATABASE_SERVICES, Settings

_SEALING_SERVICES = ("gateway", "providers")
# Text sorts and compares alike on every server, whatever its locale, and indexes outlive an update of libc.
_CREATE_DATABASE: Final = (
    "CREATE DATABASE {} TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C' LOCALE_PROVIDER builtin BUILTIN_LOCALE 'C.UTF-8'"
)


def provision(settings: Settings) -> None:
    """Safe to repeat, and to interrupt."""
    with _connect(settings, "postgres") as server:
        server.execute("SELECT pg_advisory_lock(8420)")  # Two starts at once take turns.
        if not server.execute("SELECT 1 FROM pg_database WHERE datname = %s", [DATABASE_NAME]).fetchone():
            server.execute(sql.SQL(_CREATE_DATABASE).format(sql.Identifier(DATABASE_NAME)))
        with _connect(settings, DATABASE_NAME) as database, database.transaction():
            _require_same_keys(database, settings)
            database.execute("REVOKE ALL ON SCHEMA public FROM PUBLIC")
            for service in DATABASE_SERVICES:
                _prepare_schema(database, service, settings.key(service, "database.password"))
            if not settings.redis_address:
                _install_queue(database)
        for service in DATABASE_SERVICES:
            migrate(service, settings.database_url(service))


def _connect(settings: Settings, database: str) -> psycopg.Connection:
    url = f"postgresql://postgres:{settings.key('postgres', 'superuser.password')}@{settings.database_address}"
    deadline = time.monotonic() + 300  # Recovery after a crash can take a while on a slow disk.
    while True:
        try:
            return psycopg.connect(f"{url}/{database}", autocommit=True, connect_timeout=5)
        except psycopg.OperationalError as error:
            if "password authentication failed" in str(error):
                raise StartupError(
                    f"Postgres refused the password in {settings.home.private('postgres')}. "
                    "The keys and the database come from different installs: restore them together."
                ) from None
            if time.monotonic() > deadline:
                raise StartupError(f"Postgres did not answer at {settings.database_address}: {error}") from None
            time.sleep(0.05)


def _require_same_keys(database: psycopg.Connection, settings: Settings) -> None:
    """A wrong master key would make what is sealed unreadable, and mix in rows sealed with another."""
    database.execute("CREATE TABLE IF NOT EXISTS public.key_checks (service text PRIMARY KEY, proof text NOT NULL)")
    for service in _SEALING_SERVICES:
        proof = derive(settings.key(service, "master.key"), "key-check")
        database.execute("INSERT INTO public.key_checks VALUES (%s, %s) ON CONFLICT DO NOTHING", [service, proof])
        if not database.execute("SELECT 1 FROM public.key_checks WHERE proof = %s", [proof]).fetchone():
            raise StartupError(
                f"{settings.home.private(service) / 'master.key'} is not the key that this database was "
                "encrypted with. Nothing was changed. Put the right key back from a backup."
            )


def _prepare_schema(database: psycopg.Connection, service: str, password: str) -> None:
    role, schema = sql.Identifier(f"hive_{service}"), sql.Identifier(service)
    if not database.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [f"hive_{service}"]).fetchone():
        database.execute(sql.SQL("CREATE ROLE {} LOGIN").format(role))
    database.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(role, password))
    database.execute(sql.SQL("CREATE SCHEMA IF NOT EXISTS {} AUTHORIZATION {}").format(schema, role))
    database.execute(sql.SQL("ALTER ROLE {} SET search_path = {}").format(role, schema))
    # Ends the transaction of a frozen process, which would otherwise keep its locks for ever.
    database.execute(sql.SQL("ALTER ROLE {} SET idle_in_transaction_session_timeout = '10min'").format(role))


def _install_queue(database: psycopg.Connection) -> None:
    if database.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'pgmq'").fetchone():
        return
    grant = sql.SQL("GRANT CREATE ON DATABASE {} TO hive_work").format(sql.Identifier(DATABASE_NAME))
    database.execute(grant)
    database.execute("SET LOCAL ROLE hive_work")
    database.execute(get_embedded_install_sql().encode())
    database.execute("RESET ROLE")
    database.execute(sql.SQL("REVOKE CREATE ON DATABASE {} FROM hive_work").format(sql.Identifier(DATABASE_NAME)))
