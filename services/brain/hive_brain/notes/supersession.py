"""One note taking the place of another.

Only a note that is not itself superseded takes another's place, so no cycle can form. It is shared or lies in the
same space as the old one, so whoever sees a note may also see what replaced it.
"""

from hive_brain.notes.spaces import SHARED
from hive_brain.notes.store import revise_note
from hive_brain.notes.tables import NoteRow
from hive_core.actions import Call
from hive_core.errors import Conflict, Forbidden


def require_current(note: NoteRow) -> None:
    if note.superseded_by:
        raise Conflict(
            f"{note.id} is already superseded by {note.superseded_by}. Supersede that note instead.",
            code="already-superseded",
        )


async def supersede(call: Call, old: NoteRow, new: NoteRow) -> None:
    """Both notes are locked, or new."""
    if new.id in (old.id, old.superseded_by):
        return
    if new.space not in (SHARED, old.space):
        raise Forbidden(
            "A private note cannot supersede a shared one. Save it with `shared: true` to propose that.",
            code="owner-only",
        )
    require_current(old)
    require_current(new)
    await revise_note(call.db, old, call.caller.key, superseded_by=new.id)
