"""Who sees which notes, and what reading one does to the reader."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, true

from hive_brain.notes.tables import NoteRow, Trust
from hive_core.actions import Call, DataClass
from hive_core.callers import Caller

SHARED = "shared"
"""The space that everyone reads and only the owner owns."""


def home_space(caller: Caller) -> str:
    return SHARED if caller.is_owner else caller.space


def visible_spaces(caller: Caller) -> tuple[str, ...] | None:
    """None stands for all of them."""
    return None if caller.is_owner else (SHARED, caller.space)


def visible_to(caller: Caller) -> ColumnElement[bool]:
    spaces = visible_spaces(caller)
    return true() if spaces is None else NoteRow.space.in_(spaces)


async def visible_note(call: Call, id: str) -> NoteRow:
    note = await call.db.get(NoteRow, id)
    return note if note and note.space == SHARED else call.caller.require_own(note, "note")


def label_content(call: Call, trusts: Iterable[Trust]) -> None:
    """For any result that holds notes' words, be it only a title."""
    for trust in trusts:
        call.label(DataClass.INTERNAL, untrusted=trust != "trusted")
