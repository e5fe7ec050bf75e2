"""The client of a command that acts as the owner, or as whoever HIVE_TOKEN names."""

from collections.abc import Iterator
from contextlib import contextmanager

from hive_cli.install import find_install, setting
from hive_cli.terminal import CommandError
from hive_client import Held, Hive, HiveError
from hive_core.keys import owner_token


@contextmanager
def connected(chosen_home: str | None, retry_seconds: float = 30) -> Iterator[Hive]:
    install, token = find_install(chosen_home), setting("HIVE_TOKEN")
    if token is None:
        if install.home is None:
            raise CommandError(
                f"{install.url} is not this computer's install, so it needs HIVE_TOKEN. "
                "`hive token` prints one where that install runs."
            )
        token = owner_token(install.home)
    try:
        with Hive(install.url, token, ca_file=setting("HIVE_CA_FILE"), retry_seconds=retry_seconds) as hive:
            yield hive
    except HiveError as error:
        raise CommandError(f"{error.detail} [{error.code}]") from None
    except (Held, ValueError) as error:
        raise CommandError(str(error)) from None
