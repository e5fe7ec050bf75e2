"""Batches that are sent to a source, by the owner's own scripts or by another service."""

from typing import Annotated

from pydantic import Field, StringConstraints, field_validator
from sqlalchemy import select, update

from hive_brain.notes.fields import Moment, Title
from hive_brain.sources.intake import TOPIC, Item, Stopped, connected_source, standing_source, take, tomorrow
from hive_brain.sources.tables import SourceRow
from hive_core.actions import Call, action
from hive_core.errors import Conflict, Invalid
from hive_core.schema import Id, Model, Name, now

_BATCH_BYTES = 16 * 2**20
Cursor = Annotated[str, StringConstraints(max_length=10_000)]


class SourceItem(Model):
    key: Annotated[str, StringConstraints(min_length=1, max_length=2000)]
    """What identifies the item across changes."""
    title: Title
    text: str
    date: Moment | None = None


class Batch(Model):
    items: Annotated[list[SourceItem], Field(max_length=200)]
    cursor: Cursor | None = None
    """The sender's place after this batch. It is stored with the items, or not at all."""
    after: Cursor | None = None
    """The cursor that this batch follows, or "" for the first. If the source is elsewhere, the batch is refused."""

    @field_validator("items")
    @classmethod
    def _distinct(cls, items: list[SourceItem]) -> list[SourceItem]:
        if len({item.key for item in items}) < len(items):
            raise ValueError("two items have the same key; send only the later one")
        return items


class OwnersBatch(Batch):
    id: Id


class ServiceBatch(Batch):
    name: Name


class Accepted(Model):
    new: int
    updated: int
    unchanged: int
    cursor: str | None


class Place(Model):
    cursor: str | None
    paused: bool


@action("sources.push", "write", tool=False, max_bytes=_BATCH_BYTES)
async def push(call: Call, args: OwnersBatch) -> Accepted:
    """Sends a batch of up to 200 items to a source of the kind `push`. It is taken whole or not at all."""
    source = await connected_source(call.db, args.id)
    if source.kind != "push":
        raise Invalid("This source fetches its own items. Add one of the kind `push` for your batches.")
    return await _accept(call, source, args)


@action("sources.deliver", "internal", services=["*"], max_bytes=_BATCH_BYTES)
async def deliver(call: Call, args: ServiceBatch) -> Accepted:
    """Sends a batch to the calling service's source of this name, which appears with its first batch."""
    source = await standing_source(call.db, "service", _address(call, args.name), args.name)
    return await _accept(call, await connected_source(call.db, source.id), args)


@action("sources.place", "internal", services=["*"])
async def place(call: Call, name: Name) -> Place:
    """Where the calling service's source of this name left off."""
    source = await call.db.scalar(
        select(SourceRow).filter_by(kind="service", address=_address(call, name), undone_at=None)
    )
    return Place.model_validate(source) if source else Place(cursor=None, paused=False)


def _address(call: Call, name: str) -> str:
    return f"{call.caller.id}/{name}"


async def _accept(call: Call, source: SourceRow, batch: Batch) -> Accepted:
    id = source.id
    if batch.after is not None and batch.after != (source.cursor or ""):
        raise Conflict(
            "The source is not at the cursor that this batch follows. Go on from `cursor`.",
            code="cursor-moved",
            cursor=source.cursor,
        )
    try:
        taken = await take(call.db, id, [Item(one.key, one.title, one.text, one.date) for one in batch.items])
    except Stopped as error:
        if error.code == "daily-limit":  # The refusal would roll this back.
            await call.db.execute(update(SourceRow).filter_by(id=id).values(waits_until=tomorrow()))
            await call.db.commit()
            call.service.publish(TOPIC)
        raise
    if batch.cursor is not None:
        source.cursor = batch.cursor
    source.last_sync_at = now()
    call.after_commit(lambda: call.service.publish(TOPIC))
    return Accepted(new=taken.new, updated=taken.updated, unchanged=taken.unchanged, cursor=source.cursor)
