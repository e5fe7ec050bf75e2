"""Which fields to keep when a file was edited while a change to its note was still unwritten."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from hive_brain.notes.tables import NoteRow, VersionRow
from hive_brain.vault.note_file import NoteFile, content_hash
from hive_brain.vault.tables import VaultFileRow

_FIELDS = ("title", "type", "tags", "date")
_MOST_VERSIONS = 50


async def unwritten_fields(db: AsyncSession, row: VaultFileRow, note: NoteRow, file: NoteFile) -> dict[str, Any]:
    """The fields that changed since the note and its file agreed. Tags merge one by one."""
    now: dict[str, Any] = {name: getattr(note, name) for name in _FIELDS}
    query = select(*(getattr(VersionRow, name) for name in _FIELDS)).where(VersionRow.note_id == note.id)
    versions = await db.execute(query.order_by(VersionRow.version.desc()).limit(_MOST_VERSIONS))
    states: list[dict[str, Any]] = [now, *(dict(zip(_FIELDS, version, strict=True)) for version in versions)]
    agreed = (state for state in states if content_hash(note, **state, trust=row.trust) == row.content_hash)
    unset: dict[str, Any] = {"type": "note", "tags": [], "date": None}
    before = next(agreed, now | unset)
    changed = {name: value for name, value in now.items() if value != before[name]}
    if "tags" in changed:
        kept = [tag for tag in file.tags if tag in note.tags or tag not in before["tags"]]
        changed["tags"] = kept + [tag for tag in note.tags if tag not in before["tags"] and tag not in kept]
    return changed
