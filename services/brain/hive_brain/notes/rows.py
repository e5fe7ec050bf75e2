"""Making the row of a note, however it came in."""

from collections.abc import Sequence
from datetime import datetime
from secrets import randbits

from hive_brain.notes.tables import NoteRow, Trust
from hive_core.callers import Caller
from hive_core.schema import new_id, now


def new_note(
    author: Caller,
    space: str,
    trust: Trust,
    title: str,
    text: str,
    *,
    tags: Sequence[str] = (),
    date: datetime | None = None,
    file_identity: str | None = None,
    file_hash: str | None = None,
) -> NoteRow:
    """Once the row is committed, tell `Indexer.changed`."""
    return NoteRow(
        id=new_id("note"),
        revision=randbits(63),
        space=space,
        saved_by=author.key,
        trust=trust,
        title=title,
        text=text,
        characters=len(text),
        tags=list(tags),
        date=date,
        file_identity=file_identity,
        file_hash=file_hash,
        created_at=now(),
    )
