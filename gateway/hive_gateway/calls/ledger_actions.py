"""Reading the ledger, and the results that it keeps."""

from typing import Annotated

import orjson
from sqlalchemy import select, tuple_
from sqlalchemy.orm import defer

from hive_core.actions import Call, action
from hive_core.errors import Conflict, NotFound
from hive_core.schema import Id, Model, PageSize, doc
from hive_gateway.calls.approval_actions import own_call
from hive_gateway.calls.record import Status
from hive_gateway.calls.tables import CallRow
from hive_gateway.calls.views import Entry, entry_of
from hive_gateway.gateway import Gateway


class LedgerQuery(Model):
    caller: Id | None = None
    """A caller's key, such as `owner` or `run:<jobId>`."""
    action: Id | None = None
    status: Status | None = None
    internal: bool = False
    """Also lists what the services ask of each other."""
    before: Id | None = None
    """The `next` of the last page."""
    limit: PageSize = 50


class Ledger(Model):
    calls: list[Entry]
    next: str | None


class Part(Model):
    text: str
    length: int
    """The length of the whole result, in characters."""


@action("activity.list", "read", routes=["GET /api/activity"])
async def list_activity(call: Call, args: LedgerQuery) -> Ledger:
    """Lists the ledger, newest first: every call, who made it and how it ended."""
    await call.use(Gateway).calls.journal.commit()
    query = select(CallRow).options(defer(CallRow.sealed_request), defer(CallRow.sealed_result))
    query = query.filter_by(**args.model_dump(include={"caller", "action", "status"}, exclude_none=True))
    if not args.internal:
        query = query.where(CallRow.effect != "internal")
    if args.before:
        moment = await call.db.scalar(select(CallRow.created_at).filter_by(id=args.before))
        if moment is None:
            raise NotFound("`before` is not the id of a call.")
        query = query.where(tuple_(CallRow.created_at, CallRow.id) < (moment, args.before))
    rows = list(
        await call.db.scalars(query.order_by(CallRow.created_at.desc(), CallRow.id.desc()).limit(args.limit + 1))
    )
    page = rows[: args.limit]
    return Ledger(calls=list(map(entry_of, page)), next=page[-1].id if len(rows) > args.limit else None)


@action("core.recover", "read", capability="models")
async def recover(
    call: Call,
    reference: Annotated[Id, doc("The reference that the shortened result gave.")],
    offset: Annotated[int, doc("The first character to return.", ge=0)] = 0,
    length: Annotated[int, doc("How many characters.", ge=1, le=12_000)] = 8000,
) -> Part:
    """Reads a part of one of your tool results that was shortened."""
    record = await own_call(call, reference)
    if not record.is_final:
        raise Conflict("That call has no result yet.")
    whole = orjson.dumps(record.unwrap()).decode()
    return Part(text=whole[offset : offset + length], length=len(whole))
