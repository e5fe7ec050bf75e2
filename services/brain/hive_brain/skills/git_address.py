"""Which addresses a repository may be fetched from."""

import httpx2

from hive_core.errors import Invalid
from hive_core.network.addresses import host_key
from hive_core.network.dialer import Dialer


def checked_destination(dialer: Dialer, address: str) -> str:
    """The host and port. The dialer judges the host's addresses later, when it connects."""
    try:
        url = httpx2.URL(address)
        host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        is_web = url.scheme in ("http", "https") and host and 0 < port < 65_536
    except (httpx2.InvalidURL, UnicodeError):
        is_web = False
    if not is_web:
        raise Invalid("Give the repository's https:// address. SSH and local paths are not supported.")
    if url.userinfo:
        raise Invalid("Leave the name and password out of the address. Clone a private repository and add its folder.")
    dialer.precheck(host, port)
    if url.scheme == "http" and dialer.require_open().isdisjoint((host_key(host), host_key(host, port))):
        raise Invalid(f"Plain http can be altered on its way. Use https, or allow {host} with network.allow.")
    return host_key(host, port)
