"""The gateway's listeners, and the names and proxies that it trusts."""

import os
from dataclasses import dataclass
from ipaddress import ip_network
from urllib.parse import urlsplit

from hive_core.errors import StartupError
from hive_core.home import DEFAULT_PORT
from hive_core.network.addresses import as_address, parse_host
from hive_core.settings import whole_number

LOCAL_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})


@dataclass(frozen=True)
class GatewayConfig:
    port: int
    """The plain listener, for this computer alone."""
    tls_port: int
    bind: str | None
    """The address on which the TLS listener opens to the network."""
    in_container: bool
    """Docker then decides who reaches each port, so both listen on every address of the container."""
    published_port: int
    published_tls_port: int
    """The two ports as the owner types them. They differ from the listeners' only under Compose."""
    hosts: frozenset[str]
    """Names, besides the local ones, by which browsers reach the gateway."""
    trusted_proxies: tuple[str, ...]

    @classmethod
    def from_environment(cls, port: int | None = None) -> "GatewayConfig":
        in_container = os.environ.get("HIVE_IN_CONTAINER") == "1"
        published = port or whole_number("HIVE_PORT", DEFAULT_PORT)
        published_tls = whole_number("HIVE_TLS_PORT", 8443)
        bind = os.environ.get("HIVE_BIND") or None
        if bind and not as_address(bind):
            raise StartupError(f"HIVE_BIND must be an address of this computer, or 0.0.0.0, not {bind!r}.")
        try:
            hosts = frozenset(urlsplit(f"//{parse_host(name)}").hostname or "" for name in _listed("HIVE_HOSTS"))
        except ValueError as error:
            raise StartupError(f"Each entry of HIVE_HOSTS {error}.") from None
        try:
            proxies = tuple(str(ip_network(text)) for text in _listed("HIVE_TRUSTED_PROXIES"))
        except ValueError as error:
            raise StartupError(f"HIVE_TRUSTED_PROXIES takes ranges such as 172.18.0.0/16: {error}.") from None
        return cls(
            port=DEFAULT_PORT if in_container else published,
            tls_port=8443 if in_container else published_tls,
            bind=bind,
            in_container=in_container,
            published_port=published,
            published_tls_port=published_tls,
            hosts=hosts,
            trusted_proxies=proxies,
        )

    @property
    def local_url(self) -> str:
        return f"http://127.0.0.1:{self.published_port}"


def _listed(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()
