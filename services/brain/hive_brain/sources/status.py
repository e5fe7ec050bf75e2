"""What the owner sees of each source."""

from datetime import datetime

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from hive_brain.sources.tables import ItemRow, SourceKind, SourceRow
from hive_core.schema import Model, now


class Source(Model):
    id: str
    kind: SourceKind
    name: str
    address: str
    paused: bool
    items: int = 0
    new: int = 0
    updated: int = 0
    """These two count since the source was marked read."""
    latest: int
    """The number of the last change that is counted here. Pass it to `sources.markRead`."""
    last_change_at: datetime | None
    problem: str | None
    """Why it needs attention. It clears with the next sync that works."""
    daily_limit: int | None
    waits_until: datetime | None
    """Set while the daily limit holds something back."""
    cursor: str | None
    interval_minutes: int | None
    last_sync_at: datetime | None
    last_sync: str | None
    next_sync_at: datetime | None
    undone_at: datetime | None


async def describe(db: AsyncSession, which: ColumnElement[bool]) -> list[Source]:
    """One statement, so that the counts and `latest` are of one moment."""
    unread, is_new = ItemRow.change > SourceRow.read_through, ItemRow.first_change > SourceRow.read_through
    notes = func.count(ItemRow.note_id)
    query = (
        select(SourceRow, notes, notes.filter(is_new), notes.filter(unread, ~is_new))
        .outerjoin(ItemRow)
        .where(which)
        .group_by(SourceRow.id)
        .order_by(SourceRow.created_at)
    )
    sources = []
    for row, items, new, updated in await db.execute(query):
        source = Source.model_validate(row)
        source.items, source.new, source.updated = items, new, updated
        if source.waits_until and source.waits_until <= now():
            source.waits_until = None
        sources.append(source)
    return sources


async def describe_one(db: AsyncSession, id: str) -> Source:
    return (await describe(db, SourceRow.id == id))[0]
