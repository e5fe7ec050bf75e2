"""An RSS or Atom feed as a source."""

import json
from datetime import datetime
from typing import Any

from sqlalchemy import select

from hive_brain.feed.converter import Converter
from hive_brain.feed.download import download
from hive_brain.feed.limits import MIB
from hive_brain.sources.intake import Item, connected_source, one_line, room_today, take
from hive_brain.sources.tables import SourceRow
from hive_core.service.runtime import Service

_FEED_BYTES = 20 * MIB
_BATCH_ITEMS = 50
_CONDITIONS = {"etag": "if-none-match", "last-modified": "if-modified-since"}


async def sync_news(service: Service, source: SourceRow) -> str:
    await _take_backlog(service, source.id)
    response, data = await download(service.dialer, source.address, _FEED_BYTES, source.validators)
    if response.status_code == 304:
        return "The feed had not changed."
    entries = json.loads(await service.use(Converter).text_of("news", data, response.charset_encoding))
    async with service.database.transaction() as db:
        row = await connected_source(db, source.id)
        row.backlog = entries
        row.validators = {
            ask: value for name, ask in _CONDITIONS.items() if (value := response.headers.get(name)) and value.isascii()
        }
    await _take_backlog(service, source.id)
    return f"Fetched {len(entries):,} {'entry' if len(entries) == 1 else 'entries'}."


async def _take_backlog(service: Service, source_id: str) -> None:
    """The cursor counts the entries that are taken, and commits with them."""
    async with service.database.reader() as db:
        backlog = await db.scalar(select(SourceRow.backlog).filter_by(id=source_id)) or []
    while backlog:
        async with service.database.transaction() as db:
            source = await connected_source(db, source_id)
            start, room = int(source.cursor or 0), room_today(source)
            end = start + (_BATCH_ITEMS if room is None else min(_BATCH_ITEMS, room or 1))
            await take(db, source_id, list(map(_item, backlog[start:end])))
            source.cursor = str(end)
            if end >= len(backlog):
                source.cursor, source.backlog, backlog = None, [], []


def _item(entry: dict[str, Any]) -> Item:
    date = datetime.fromisoformat(entry["date"]) if entry["date"] else None
    return Item(entry["key"], one_line(entry["title"]), entry["text"], date)
