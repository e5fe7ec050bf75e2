"""Drafts a migration from a service's `tables.py` files: `python -m hive_infra.new_migration brain "Add tags"`."""

import importlib
import signal
import sys
import tempfile
from pathlib import Path

from alembic import command
from sqlalchemy import MetaData, NullPool, create_engine

from hive_core.database import receipts
from hive_core.database.migrate import alembic_config, migrations_folder
from hive_core.home import Home
from hive_core.service.discovery import feature_modules
from hive_core.settings import Settings
from hive_infra.keyring import make_keys
from hive_infra.launcher.children import Child, stop_all
from hive_infra.launcher.postgres import EmbeddedPostgres
from hive_infra.launcher.up import free_port
from hive_infra.provision import provision


def declared_tables(service: str) -> list[MetaData]:
    """What the code says that the service's schema holds."""
    if not feature_modules(f"hive_{service}", "*tables.py"):
        return [receipts.Base.metadata]
    return [receipts.Base.metadata, importlib.import_module(f"hive_{service}.database").Base.metadata]


def draft(service: str, message: str) -> None:
    folder = migrations_folder(service)
    folder.mkdir(exist_ok=True)
    number = len(list(folder.glob(f"{service}_*.py"))) + 1
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(Path(scratch).resolve())
        postgres = EmbeddedPostgres(home, free_port())
        settings = Settings(home, "", f"127.0.0.1:{postgres.port}", None)
        make_keys(home)
        postgres.create()
        server = Child("postgres", postgres.become_server, stop_signal=signal.SIGINT)
        server.start()
        try:
            provision(settings)
            with create_engine(settings.database_url(service), poolclass=NullPool).begin() as connection:
                config = alembic_config(service, connection)
                config.attributes["metadata"] = declared_tables(service)
                head = f"{service}_{number - 1:04}" if number > 1 else "base"
                command.revision(
                    config, message, autogenerate=True, head=head, version_path=folder, rev_id=f"{service}_{number:04}"
                )
        finally:
            stop_all([server], 20)


if __name__ == "__main__":
    draft(*sys.argv[1:])
