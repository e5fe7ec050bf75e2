"""Seeing the queue, and answering it."""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import func, select

from hive_brain.notes.duplicates import find_alike
from hive_brain.notes.fields import Tags, Title
from hive_brain.notes.likeness import fingerprint
from hive_brain.notes.secrets import refuse_secrets
from hive_brain.notes.spaces import SHARED
from hive_brain.notes.store import VERSIONED, add_note, revise_note
from hive_brain.notes.supersession import supersede
from hive_brain.notes.tables import NoteRow, NoteType
from hive_brain.review.proposing import NamedNote, announce_queue
from hive_brain.review.tables import ProposalRow, ProposalStatus
from hive_core.actions import Call, action
from hive_core.errors import Conflict, NotFound
from hive_core.schema import Id, Model, PageSize, doc, now


class ProposalState(Model):
    id: str
    note_id: str
    status: ProposalStatus
    created_at: datetime
    decided_at: datetime | None


class OwnProposals(Model):
    proposals: list[ProposalState]


class ProposedNote(ProposalState):
    proposed_by: str
    proposer_name: str
    title: str
    text: str
    type: NoteType
    tags: list[str]
    date: datetime | None
    reason: str
    cites: list[NamedNote]


class Proposal(ProposedNote):
    similar: list[NamedNote]
    """Shared notes that say nearly the same."""
    supersedes: NamedNote | None


class Queue(Model):
    proposals: list[Proposal]
    total: int


class Acceptance(Model):
    id: Id
    title: Title | None = None
    text: str | None = None
    type: NoteType | None = None
    tags: Tags | None = None


@action("brain.proposals", "read", capability="brain-write", routes=["GET /api/proposals"])
async def own_proposals(call: Call, id: Id | None = None, limit: PageSize = 50) -> OwnProposals:
    """Says whether the notes that you proposed are pending, accepted or rejected, newest first."""
    query = select(ProposalRow).order_by(ProposalRow.created_at.desc()).limit(limit)
    if not call.caller.is_owner:
        query = query.filter_by(space=call.caller.space)
    rows = await call.db.scalars(query.filter_by(id=id) if id else query)
    return OwnProposals(proposals=list(map(ProposalState.model_validate, rows)))


@action("review.list", "read", lookup=True, routes=["GET /api/review"])
async def queue(call: Call, limit: Annotated[int, doc("With 0, only the total.", ge=0, le=200)] = 50) -> Queue:
    """Lists the proposals that wait, oldest first, each with its evidence."""
    pending = ProposalRow.status == "pending"
    total = await call.db.scalar(select(func.count()).where(pending)) or 0
    oldest = select(ProposalRow).where(pending).order_by(ProposalRow.created_at).limit(limit)
    rows = list(await call.db.scalars(oldest)) if limit and total else []
    return Queue(proposals=[await _with_evidence(call, row) for row in rows], total=total)


@action("review.accept", "admin", routes=["POST /api/review/{id}/accept"])
async def accept(call: Call, args: Acceptance) -> ProposalState:
    """Shares a proposal as a trusted note, with your changes to any of its fields."""
    edits = args.model_dump(exclude={"id"}, exclude_none=True)
    refuse_secrets(title=args.title, text=args.text, tags=args.tags)
    proposal, note = await _locked(call, args.id, "accepted")
    if proposal.status == "pending":
        shared = await _share(call, proposal, note, edits)
        old = await call.db.scalar(select(NoteRow).filter_by(id=proposal.supersedes_id).with_for_update())
        if old and not old.superseded_by:
            await supersede(call, old, shared)
        await call.db.flush()
        for name, value in (edits | {"note_id": shared.id}).items():
            setattr(proposal, name, value)
    elif any(getattr(proposal, name) != value for name, value in edits.items()):
        raise Conflict("It was already accepted in other words. Edit the note instead.", code="already-decided")
    return _decided(call, proposal, "accepted")


@action("review.reject", "admin", routes=["POST /api/review/{id}/reject"])
async def reject(call: Call, id: Id) -> ProposalState:
    """Declines to share a proposal. Its author keeps the private note."""
    proposal, _ = await _locked(call, id, "rejected")
    return _decided(call, proposal, "rejected")


async def _with_evidence(call: Call, row: ProposalRow) -> Proposal:
    alike = [match.id for match in await find_alike(call.db, row, (SHARED,)) if match.id != row.supersedes_id]
    notes = await call.db.scalars(select(NoteRow).where(NoteRow.id.in_([*alike, row.supersedes_id])))
    named: dict[str | None, NamedNote] = {note.id: NamedNote.model_validate(note) for note in notes}
    similar = [named[id] for id in alike if id in named]
    return Proposal(**vars(ProposedNote.model_validate(row)), similar=similar, supersedes=named.get(row.supersedes_id))


async def _locked(call: Call, id: str, answer: ProposalStatus) -> tuple[ProposalRow, NoteRow]:
    """Locks the note first, as deleting it does."""
    its_note = select(ProposalRow.note_id).filter_by(id=id).scalar_subquery()
    note = await call.db.scalar(select(NoteRow).where(NoteRow.id == its_note).with_for_update())
    proposal = await call.db.get(ProposalRow, id, with_for_update=True)
    if note is None or proposal is None:
        raise NotFound("There is no such proposal. Its note may have been deleted.")
    if proposal.status not in ("pending", answer):
        raise Conflict(f"It was already {proposal.status}.", code="already-decided")
    return proposal, note


async def _share(call: Call, proposal: ProposalRow, note: NoteRow, edits: dict[str, Any]) -> NoteRow:
    if note.fingerprint == fingerprint(proposal) and not note.superseded_by:
        await revise_note(call.db, note, call.caller.key, space=SHARED, trust="trusted", **edits)
        return note
    # The author has changed or replaced its note since. That stays private, and the reviewed words get their own.
    content = {name: getattr(proposal, name) for name in VERSIONED} | edits
    return add_note(call.db, proposal.proposed_by, SHARED, "trusted", **content)


def _decided(call: Call, proposal: ProposalRow, status: ProposalStatus) -> ProposalState:
    if proposal.status == "pending":
        proposal.status, proposal.decided_at = status, now()
        announce_queue(call)
    return ProposalState.model_validate(proposal)
