"""A service's connection pool. Its role can see only its own schema, so tables need no prefix."""

import asyncio
import logging
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from typing import Any, cast

from sqlalchemy import DateTime, QueuePool, Text
from sqlalchemy.exc import OperationalError
from sqlalchemy.ext.asyncio import AsyncSession, async_sessionmaker, create_async_engine

log = logging.getLogger("hive.database")

COLUMN_TYPES: dict[Any, Any] = {str: Text, datetime: DateTime(timezone=True)}
"""The `type_annotation_map` of every service's declarative base."""


class Database:
    def __init__(self, url: str) -> None:
        self.driver_url = url.replace("+psycopg", "", 1)
        """For a connection outside the pool."""
        self.engine = create_async_engine(
            url,
            pool_size=8,
            max_overflow=0,
            pool_use_lifo=True,
            hide_parameters=True,  # Otherwise an error would put users' text in the log.
            connect_args={"connect_timeout": 5},
        )
        self._sessions = async_sessionmaker(self.engine, expire_on_commit=False)
        self._readers = async_sessionmaker(self.engine.execution_options(isolation_level="AUTOCOMMIT"))

    def session(self) -> AsyncSession:
        return self._sessions()

    def reader(self) -> AsyncSession:
        """A session for reading, without the two round trips that begin and end a transaction."""
        return self._readers()

    def transaction(self) -> AbstractAsyncContextManager[AsyncSession]:
        """`async with database.transaction() as db:` commits at the end of the block."""
        return self._sessions.begin()

    async def wait_until_ready(self) -> None:
        attempts = 0
        while True:
            try:
                async with self.engine.connect():
                    return
            except OperationalError as error:
                attempts += 1
                if attempts % 40 == 0:
                    log.warning("Waiting for the database: %s", error.orig)
                await asyncio.sleep(0.25)

    async def trim(self) -> None:
        """Lets go of the connections that a burst opened: each is a Postgres process."""
        pool = cast(QueuePool, self.engine.pool)
        if pool.checkedout() == 0 and pool.checkedin() > 1:
            await self.engine.dispose()

    async def close(self) -> None:
        await self.engine.dispose()
