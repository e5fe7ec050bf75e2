"""Record: the one writer of the calls table. Concurrent calls share a commit, and reads go in batches."""

import asyncio
import logging
from itertools import islice

import orjson
import psycopg

from hive_core.errors import Unavailable
from hive_core.sealing import Sealer
from hive_gateway.calls.record import CallRecord
from hive_gateway.calls.rows import to_row
from hive_gateway.calls.tables import CallRow
from hive_gateway.events import Events

log = logging.getLogger("hive.gateway")

_BATCH_SECONDS = 0.1
_ROWS_PER_STATEMENT = 500
_LONGEST_BACKLOG = 20_000
_UPSERT = (
    "INSERT INTO calls SELECT * FROM json_populate_recordset(NULL::calls, %s::json) "
    "ON CONFLICT (id) DO UPDATE SET "
    + ", ".join(f"{column.name} = excluded.{column.name}" for column in CallRow.__table__.c if column.name != "id")
).encode()


class Journal:
    def __init__(self, database_url: str, sealer: Sealer, events: Events) -> None:
        # A connection of its own: every call with an effect waits for it twice, and a pool would add a quarter.
        self._url = database_url
        self._connection: psycopg.AsyncConnection | None = None
        self._sealer, self._events = sealer, events
        self._unwritten: dict[str, CallRecord] = {}
        self._being_written: dict[str, CallRecord] = {}
        self._waiting: list[asyncio.Future[None]] = []
        self._due = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None

    def note(self, record: CallRecord) -> None:
        """Writes the record soon."""
        self._unwritten[record.id] = record
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._due.set)

    async def commit(self, record: CallRecord | None = None) -> None:
        """Returns once the record, and all that was noted before, is on disk."""
        if record:
            self._unwritten[record.id] = record
        written = asyncio.get_running_loop().create_future()
        self._waiting.append(written)
        self._due.set()
        await written

    async def commit_surely(self, record: CallRecord) -> None:
        """Like `commit`, but waits out a database that is down."""
        while True:
            try:
                return await self.commit(record)
            except Unavailable:
                continue  # The writer paces its own attempts.

    def unwritten(self, call_id: str) -> CallRecord | None:
        """The record, if it is newer than its row."""
        return self._unwritten.get(call_id) or self._being_written.get(call_id)

    def require_room(self) -> None:
        if len(self._unwritten) > _LONGEST_BACKLOG:
            raise _unwritable()

    async def write_forever(self) -> None:
        while True:
            await self._due.wait()
            self._due.clear()
            if not await self.write():
                await asyncio.sleep(0.5)
                self._due.set()

    async def write(self) -> bool:
        if self._timer:
            self._timer.cancel()
        # What was being written when the gateway began to stop is written again.
        batch, waiting = self._being_written | self._unwritten, self._waiting
        self._unwritten, self._waiting, self._timer = {}, [], None
        self._being_written = batch
        # The first failure may only mean that Postgres restarted since the connection was last used.
        written = not batch or await self._upsert(batch) or await self._upsert(batch)
        self._being_written = {}
        if not written:
            self._unwritten = batch | self._unwritten
        elif batch:
            self._events.publish("activity")
        for waiter in waiting:
            if not waiter.done():
                waiter.set_result(None) if written else waiter.set_exception(_unwritable())
        return written

    async def _upsert(self, batch: dict[str, CallRecord]) -> bool:
        records = iter(batch.values())
        try:
            if self._connection is None or self._connection.closed:
                self._connection = await psycopg.AsyncConnection.connect(self._url, autocommit=True, connect_timeout=5)
            while rows := [to_row(record, self._sealer) for record in islice(records, _ROWS_PER_STATEMENT)]:
                await self._connection.execute(_UPSERT, [orjson.dumps(rows).decode()], prepare=True)
        except psycopg.Error as error:
            log.warning("The ledger could not be written: %s", str(error).partition("\n")[0])
            return False
        return True


def _unwritable() -> Unavailable:
    return Unavailable(
        "The ledger cannot be written, so nothing was done. Check the database and its disk.",
        code="database-unavailable",
    )
