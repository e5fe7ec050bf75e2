"""Reading a URL, and naming where it leads."""

from typing import Annotated

import httpx2
from pydantic import AfterValidator, StringConstraints

from hive_core.network.addresses import host_key


def _absolute(text: str) -> str:
    try:
        url = httpx2.URL(text)
        if url.scheme in ("http", "https") and url.host and 0 < port_of(url) < 65_536:
            return text
    except (httpx2.InvalidURL, UnicodeError):
        pass
    raise ValueError("must be a whole URL that starts with http:// or https://")


Url = Annotated[str, StringConstraints(strip_whitespace=True, max_length=16_000), AfterValidator(_absolute)]


def host_of(url: httpx2.URL) -> str:
    """As it is dialled: a name in look-alike letters shows as the `xn--` name that it is."""
    return url.raw_host.decode()


def port_of(url: httpx2.URL) -> int:
    return url.port if url.port is not None else 443 if url.scheme == "https" else 80


def destination_of(url: httpx2.URL) -> str:
    return host_key(host_of(url), port_of(url))
