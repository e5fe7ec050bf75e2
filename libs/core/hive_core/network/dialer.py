"""The outbound check: resolve a name, judge every address, and connect only to one that was judged."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Collection, Iterable

from hive_core.errors import Forbidden, Unavailable, UpstreamFailed
from hive_core.network.addresses import Address, as_address, host_key, is_public

Resolver = Callable[[str, int], Awaitable[list[str]]]


async def system_resolver(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(info[4][0]) for info in found))


class Dialer:
    """Closed until the gateway has sent the owner's rules, and again whenever the link is down."""

    def __init__(self, resolver: Resolver = system_resolver) -> None:
        self._resolver = resolver
        self._allowed: frozenset[str] | None = None

    def open(self, allowed_hosts: Iterable[str]) -> None:
        self._allowed = frozenset(allowed_hosts)

    def close(self) -> None:
        self._allowed = None

    def require_open(self) -> frozenset[str]:
        if self._allowed is None:
            raise Unavailable("No connection leaves while the gateway is down. Try again in a moment.")
        return self._allowed

    async def resolve(self, host: str, port: int) -> list[Address]:
        """The addresses behind a name, not yet judged."""
        self.require_open()
        if literal := as_address(host):
            return [literal]
        try:
            return [address for text in await self._resolver(host, port) if (address := as_address(text))]
        except (OSError, UnicodeError):
            raise UpstreamFailed(f"The name {host} was not found. Check it.", code="host-not-found") from None

    async def addresses(self, host: str, port: int, *, named: Collection[str] = ()) -> list[str]:
        """The addresses that may be dialled. `named` holds hosts that the owner set up for this one use."""
        found = await self.resolve(host, port)
        self._judge(host, port, found, named)
        return [str(address) for address in found]

    def precheck(self, host: str, port: int) -> None:
        """Refuses an address that is sure to be refused. It looks up no name: a lookup sends the name out."""
        if literal := as_address(host):
            self._judge(host, port, [literal], ())

    def _judge(self, host: str, port: int, found: list[Address], named: Collection[str]) -> None:
        allowed = self.require_open().union(named)

        def is_allowed(name: str) -> bool:
            return host_key(name) in allowed or host_key(name, port) in allowed

        if not is_allowed(host) and not all(is_public(one) or is_allowed(str(one)) for one in found):
            raise Forbidden(
                f"{host} is a private or local address. To let actions reach it, the owner calls "
                f'network.allow with {{"host": "{host_key(host, port)}"}}.',
                code="address-refused",
            )
