"""Which install a command talks to. Nothing here reads a key or makes a file."""

import os
from dataclasses import dataclass

from hive_cli.local_home import is_install, no_install
from hive_cli.terminal import CommandError
from hive_client.transport import parse_url
from hive_core.home import Home

_THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Install:
    url: str
    home: Home | None
    """Set only if the install at `url` is the one that lives in this home."""


def setting(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def find_install(chosen_home: str | None) -> Install:
    home, url = Home.find(chosen_home), setting("HIVE_URL")
    if is_install(home) and (url is None or _is_same_listener(url, home.gateway_url())):
        return Install(home.gateway_url(), home)
    if url is None:
        raise no_install(home)
    if chosen_home:
        raise CommandError(f"HIVE_URL is not the install in {home.root}. Unset it, or leave out --home.")
    return Install(url.rstrip("/"), None)


def _is_same_listener(url: str, local_url: str) -> bool:
    try:
        given, local = parse_url(url), parse_url(local_url)
    except ValueError as error:
        raise CommandError(f"HIVE_URL: {error}") from None
    return given.host in _THIS_COMPUTER and (given.scheme, given.port, given.path) == (local.scheme, local.port, "/")
