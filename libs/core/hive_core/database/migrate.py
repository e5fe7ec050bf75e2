"""Alembic for one service. Each schema has two lines of revisions: the shared tables and the service's own."""

from importlib.util import find_spec
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, NullPool, create_engine

from hive_core.errors import StartupError

_HERE = Path(__file__).parent


def migrations_folder(service: str) -> Path:
    package = find_spec(f"hive_{service}")
    assert package is not None and package.origin is not None
    return Path(package.origin).parent / "migrations"


def alembic_config(service: str, connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    folders = f"{_HERE / 'migrations'}\n{migrations_folder(service)}"
    config.set_main_option("script_location", str(_HERE / "alembic").replace("%", "%%"))
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", folders.replace("%", "%%"))
    return config


def migrate(service: str, url: str) -> None:
    """Brings the schema up to date in one transaction, so a crash leaves it as it was."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        config = alembic_config(service, connection)
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        if set(MigrationContext.configure(connection).get_current_heads()) - known:
            raise StartupError(
                f"The {service} data was written by a newer release of HivemindOS, and was left as it is. "
                "Install that release again."
            )
        command.upgrade(config, "heads")
