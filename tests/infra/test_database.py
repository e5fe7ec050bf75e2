import psycopg
import pytest

from hive_core.home import Home
from hive_core.settings import Settings
from tests.infra.schema_checks import assert_each_role_has_only_its_schema, assert_migrations_match_declared_tables


@pytest.fixture
def settings(hive):
    with hive.database() as db:
        return Settings(Home(hive.home), hive.url, f"127.0.0.1:{db.info.port}", None)


def test_the_migrations_make_the_declared_tables(settings):
    assert_migrations_match_declared_tables(settings)


def test_a_role_reaches_only_its_own_schema(settings):
    assert_each_role_has_only_its_schema(settings)


@pytest.mark.parametrize("login", ["postgres", "postgres:guess", "hive_work", "hive_work:guess"])
def test_postgres_needs_the_password(settings, login):
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(f"postgresql://{login}@{settings.database_address}/hive")


def test_postgres_has_no_way_in_but_loopback_with_a_password(hive):
    with hive.database() as db:
        assert db.execute("SELECT DISTINCT auth_method FROM pg_hba_file_rules").fetchall() == [("scram-sha-256",)]
        assert db.execute("SHOW listen_addresses").fetchone() == ("127.0.0.1",)
        assert db.execute("SHOW unix_socket_directories").fetchone() == ("",)
