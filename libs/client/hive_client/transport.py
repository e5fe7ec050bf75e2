"""How httpx is set up for one gateway."""

import ssl
from functools import cache
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import httpx


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def parse_url(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) > 65535:
        raise ValueError(f"The address of HivemindOS looks like http://127.0.0.1:8420, not {url!r}.")
    return parsed


def client_options(url: str, ca_file: str | Path | None) -> dict[str, Any]:
    parsed = parse_url(url)
    return {
        # Plain HTTP shows no certificate and redirects are not followed, so loading the roots would only cost time.
        "verify": _trust(ca_file) if parsed.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        "trust_env": not is_loopback(parsed.host),  # A proxy would see the token, and reach its own loopback.
        "limits": httpx.Limits(max_connections=None, max_keepalive_connections=20),  # Calls may wait for minutes.
    }


@cache
def _trust(ca_file: str | Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file) if ca_file else httpx.create_ssl_context()
    except OSError as error:
        raise ValueError(f"{ca_file} cannot be read as a PEM certificate: {error.strerror}.") from None
