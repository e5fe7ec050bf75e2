"""Telling a home from any other folder, so that a mistyped path never becomes one."""

from hive_cli.terminal import CommandError
from hive_core.home import Home


def is_install(home: Home) -> bool:
    return home.address_file.exists() or home.private("gateway").exists()


def no_install(home: Home) -> CommandError:
    return CommandError(
        f"HivemindOS is not running: there is no install in {home.root}. Start one with `hive up`, "
        "name another home with --home or HIVE_HOME, or set HIVE_URL."
    )
