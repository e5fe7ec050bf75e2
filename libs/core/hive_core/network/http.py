"""HTTP through the dialer. Every connection is judged, so each hop of a redirect is too."""

import ssl
from collections.abc import Collection, Iterable
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpcore2
import httpx2

from hive_core.network.dialer import Dialer


class _JudgedBackend(httpcore2.AnyIOBackend):
    def __init__(self, dialer: Dialer, named: Collection[str]) -> None:
        self._dialer, self._named = dialer, named

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        failure: Exception = httpcore2.ConnectError(f"{host} has no address")
        for address in await self._dialer.addresses(host, port, named=self._named):
            try:
                return await super().connect_tcp(address, port, timeout, local_address, socket_options)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout) as error:
                failure = error
        raise failure


class _JudgedTransport(httpx2.AsyncHTTPTransport):
    def __init__(self, dialer: Dialer, named: Collection[str]) -> None:
        # httpx2 has no option for a network backend, so the pool that it would build is built here.
        # Connections are kept only to a named host: any other is judged afresh, by today's rules.
        self._dialer = dialer
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=_trusted_authorities(),
            network_backend=_JudgedBackend(dialer, named),
            max_connections=512,
            max_keepalive_connections=16 if named else 0,
            keepalive_expiry=4,
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self._dialer.require_open()
        return await super().handle_async_request(request)


@cache
def _trusted_authorities() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def http_client(dialer: Dialer, *, named: Collection[str] = (), read_seconds: float = 60) -> httpx2.AsyncClient:
    """Keep the client. It stores no cookies, since callers share it, and ignores proxy variables."""
    return httpx2.AsyncClient(
        transport=_JudgedTransport(dialer, named),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=httpx2.Timeout(read_seconds, connect=10),
        headers={"user-agent": "HivemindOS"},
        trust_env=False,
    )
