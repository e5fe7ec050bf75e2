"""Proof that a call took effect, written in the call's own transaction and read after a crash."""

from datetime import datetime, timedelta
from typing import Any

import orjson
from sqlalchemy import delete, func
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from hive_core.database.engine import COLUMN_TYPES, Database


class Base(DeclarativeBase):
    type_annotation_map = COLUMN_TYPES


class Receipt(Base):
    __tablename__ = "receipts"

    call_id: Mapped[str] = mapped_column(primary_key=True)
    reply: Mapped[bytes]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


def add_receipt(db: AsyncSession, call_id: str, reply: dict[str, Any]) -> None:
    db.add(Receipt(call_id=call_id, reply=orjson.dumps(reply)))


async def find_receipt(database: Database, call_id: str) -> dict[str, Any] | None:
    async with database.session() as db:
        receipt = await db.get(Receipt, call_id)
        return orjson.loads(receipt.reply) if receipt else None


async def prune_receipts(database: Database) -> None:
    async with database.transaction() as db:
        await db.execute(delete(Receipt).where(Receipt.created_at < func.now() - timedelta(days=7)))
