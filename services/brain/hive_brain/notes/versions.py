"""A note as it was."""

from typing import NamedTuple

from sqlalchemy.ext.asyncio import AsyncSession

from hive_brain.notes.tables import NoteRow, Trust, VersionRow
from hive_core.errors import NotFound


class PastState(NamedTuple):
    """For `show_content`: old words carry the trust that they had then."""

    trust: Trust
    source_id: str | None


async def state_at(db: AsyncSession, note: NoteRow, version: int) -> NoteRow | VersionRow:
    state = note if version == note.version else await db.get(VersionRow, (note.id, version))
    if state is None:
        raise NotFound(f"The note has no version {version}. Its latest is {note.version}.")
    return state
