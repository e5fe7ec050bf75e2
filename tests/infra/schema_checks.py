"""What must hold of a provisioned database, be it the embedded Postgres or a server."""

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import NullPool, create_engine

from hive_core.settings import DATABASE_SERVICES
from hive_infra.new_migration import declared_tables


def assert_migrations_match_declared_tables(settings):
    for service in DATABASE_SERVICES:
        with create_engine(settings.database_url(service), poolclass=NullPool).connect() as connection:
            differences = compare_metadata(MigrationContext.configure(connection), declared_tables(service))
        assert differences == [], f"{service} needs `make migration`: {differences}"


def assert_each_role_has_only_its_schema(settings):
    for service in DATABASE_SERVICES:
        with psycopg.connect(settings.database_url(service, "postgresql"), autocommit=True) as db:
            assert db.execute(f"TABLE {service}.alembic_version").fetchall(), service
            others = [other for other in DATABASE_SERVICES if other != service]
            for statement in (
                *(f"TABLE {other}.alembic_version" for other in others),
                *(f"CREATE TABLE {other}.planted ()" for other in others),
                *(f"SET ROLE hive_{other}" for other in others),
                "TABLE public.key_checks",
                "CREATE SCHEMA another",
            ):
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    db.execute(statement)
