"""LISTEN/NOTIFY: a hint that is sent only if its transaction commits."""

import asyncio
import logging
from collections.abc import Callable

import psycopg
from psycopg import sql
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

log = logging.getLogger("hive.database")


async def notify(db: AsyncSession, channel: str, payload: str) -> None:
    await db.execute(select(func.pg_notify(channel, payload)))


async def listen(url: str, channel: str, hear: Callable[[str | None], object]) -> None:
    """Calls `hear` with each payload, and with None on each connection, when some may have been missed."""
    while True:
        try:
            async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
                await connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))
                hear(None)
                async for notice in connection.notifies():
                    hear(notice.payload)
        except psycopg.OperationalError as error:
            log.debug("Not listening to %s: %s", channel, error)
            await asyncio.sleep(0.5)
