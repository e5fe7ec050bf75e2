"""Proof that a call took effect, written in the call's own transaction and read after a crash."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

import orjson
from sqlalchemy import delete, func
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from hive_core.database.engine import COLUMN_TYPES, Database
from hive_core.sealing import Sealer


class Base(DeclarativeBase):
    type_annotation_map = COLUMN_TYPES


class Receipt(Base):
    __tablename__ = "receipts"

    call_id: Mapped[str] = mapped_column(primary_key=True)
    reply: Mapped[bytes]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


class Receipts:
    """Sealed, because a reply may hold a credential."""

    def __init__(self, database: Database, key: str) -> None:
        self._database, self._sealer = database, Sealer(key)

    def add(self, db: AsyncSession, call_id: str, reply: dict[str, Any]) -> None:
        db.add(Receipt(call_id=call_id, reply=self._sealer.seal(orjson.dumps(reply), call_id)))

    async def keep(self, call_id: str, reply: dict[str, Any]) -> None:
        """For a call that changed nothing here. Its effect has happened, so a failure must not lose the reply."""
        for _ in range(2):  # The first may meet a connection from before a restart of Postgres.
            with suppress(SQLAlchemyError):
                async with self._database.transaction() as db:
                    self.add(db, call_id, reply)
                return

    async def find(self, call_id: str) -> dict[str, Any] | None:
        async with self._database.reader() as db:
            receipt = await db.get(Receipt, call_id)
            return orjson.loads(self._sealer.open(receipt.reply, call_id)) if receipt else None

    async def prune(self) -> None:
        async with self._database.transaction() as db:
            await db.execute(delete(Receipt).where(Receipt.created_at < func.now() - timedelta(days=7)))
