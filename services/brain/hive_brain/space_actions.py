"""What spans every kind of thing that a space holds."""

from sqlalchemy import select, update

from hive_brain.graph.tables import EdgeRow, NodeRow
from hive_brain.notes.store import revise_note
from hive_brain.notes.tables import NoteRow
from hive_brain.review.tables import ProposalRow
from hive_core.actions import Call, action
from hive_core.schema import Done, Id


@action("brain.retireSpace", "internal", services=["work"])
async def retire_space(call: Call, space: Id, new_name: Id) -> Done:
    """Leaves a deleted agent's things to the owner alone, so that a new agent with its id does not find them."""
    for note in list(await call.db.scalars(select(NoteRow).filter_by(space=space).with_for_update())):
        await revise_note(call.db, note, note.saved_by, space=new_name)
    for table in (NodeRow, EdgeRow, ProposalRow):
        await call.db.execute(update(table).filter_by(space=space).values(space=new_name))
    return Done()
