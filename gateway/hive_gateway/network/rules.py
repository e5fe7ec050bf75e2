"""Hands the owner's network rules to each service's dialer."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from sqlalchemy import select

from hive_core.database.engine import Database
from hive_core.link import Link, LinkLost
from hive_gateway.network.tables import AllowedHostRow


class NetworkRules:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._sending = asyncio.Lock()

    async def allowed_hosts(self) -> list[str]:
        async with self._database.session() as db:
            return list(await db.scalars(select(AllowedHostRow.host).order_by(AllowedHostRow.host)))

    async def send(self, links: Iterable[Link]) -> None:
        """Returns once each service obeys the stored rules. One whose link broke has closed its dialer."""
        async with self._sending:
            rules = {"allowedHosts": await self.allowed_hosts()}
            for link in list(links):
                with suppress(LinkLost):
                    await link.request("network", rules)
