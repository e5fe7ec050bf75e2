"""Rings the workers, wakes parked runs and closes finished ones. Each has a prompt way and a sweep behind it."""

import asyncio
from datetime import timedelta

from sqlalchemy import exists, func, select, update

from hive_core.database.notifications import listen
from hive_core.jobs import celery_app
from hive_core.service.runtime import ANYTHING, Service
from hive_work.runs.lifecycle import CHANNEL, FINAL, QUEUE, TASK_NAME, UNHELD, wake_runs
from hive_work.runs.tables import RunRow

_RING_AGAIN = timedelta(seconds=8)
_STALLED = timedelta(seconds=45)
_BATCH = 200


class RunDispatcher:
    def __init__(self, service: Service) -> None:
        self._service, self._database = service, service.database
        self._celery = celery_app(service.settings)
        self._was_stalled = False
        self._busy = True
        """A run may be queued or running. While none is, the frequent sweep skips its query."""
        self._ring_now = service.every(3, self._ring)
        self._close_now = service.every(30, self._close)
        self._recheck_now = service.every(30, self._recheck_parked)
        service.every(15, self._take_stock)
        service.listen("call:", self._call_ended)
        service.spawn(listen(self._database.driver_url, CHANNEL, self._run_changed))

    def _run_changed(self, payload: str | None) -> None:
        if payload is None:
            self._catch_up()
            return self._service.publish(ANYTHING)
        self._busy = True
        status, _, run_id = payload.partition(":")
        self._service.publish(f"run:{run_id}")
        if status == "queued":
            self._ring_now()
        elif status in FINAL:
            self._service.publish(f"run-ended:{run_id}")
            self._close_now()

    def _call_ended(self, topic: str) -> None:
        if topic == ANYTHING:
            self._catch_up()
        else:
            self._service.spawn(self._wake([topic.removeprefix("call:")]))

    def _catch_up(self) -> None:
        self._busy = True
        for sweep in (self._ring_now, self._close_now, self._recheck_now):
            sweep()

    async def _ring(self) -> None:
        """A lost message costs only time, and a second one does nothing."""
        if not self._busy and not self._service.problems:
            return
        due = UNHELD & (RunRow.rung_at.is_(None) | (RunRow.rung_at < func.now() - _RING_AGAIN))
        # Only the head of the queue is rung for again, so a long backlog does not flood the broker.
        head = select(RunRow.id).where(UNHELD).order_by(RunRow.queued_at).limit(_BATCH)
        ringing = update(RunRow).where(due, RunRow.rung_at.is_(None) | RunRow.id.in_(head)).values(rung_at=func.now())
        async with self._database.transaction() as db:
            runs = list(await db.execute(ringing.returning(RunRow.queued_at, RunRow.id)))
        if runs or "broker" in self._service.problems:
            problem = await asyncio.to_thread(self._send, [run_id for _, run_id in sorted(runs)])
            self._service.report("broker", problem)

    def _send(self, run_ids: list[str]) -> str | None:
        try:
            if not run_ids:
                with self._celery.connection_for_write() as connection:
                    connection.connect()
            for run_id in run_ids:
                self._celery.send_task(TASK_NAME, [run_id], queue=QUEUE)
        except Exception as error:  # Each transport raises errors of its own.
            return f"The job queue is not answering ({type(error).__name__}). Jobs are kept, and start when it is back."
        return None

    async def _wake(self, ended_calls: list[str]) -> None:
        async with self._database.transaction() as db:
            await wake_runs(db, ended_calls)

    async def _recheck_parked(self) -> None:
        async with self._database.session() as db:
            parked = RunRow.status == "waiting", RunRow.finished_at.is_(None)
            awaited = list(await db.scalars(select(func.unnest(RunRow.waiting_on)).where(*parked)))
        if awaited and self._service.gateway:
            unfinished = await self._service.invoke("calls.unfinished", {"callIds": awaited})
            await self._wake(list(set(awaited).difference(unfinished["callIds"])))

    async def _close(self) -> None:
        async with self._database.session() as db:
            ended = select(RunRow.id).where(RunRow.finished_at.is_not(None), ~RunRow.closed).limit(_BATCH)
            run_ids = list(await db.scalars(ended))
        if run_ids and self._service.gateway:
            await self._service.invoke("runs.end", {"runIds": run_ids})
            async with self._database.transaction() as db:
                await db.execute(update(RunRow).where(RunRow.id.in_(run_ids)).values(closed=True))
            self._close_now()

    async def _take_stock(self) -> None:
        waited_long = exists().where(UNHELD, RunRow.queued_at < func.now() - _STALLED)
        working = exists().where(
            RunRow.finished_at.is_(None), RunRow.status == "running", RunRow.lease_until > func.now()
        )
        active = exists().where(RunRow.finished_at.is_(None), RunRow.status != "waiting")
        was_busy, self._busy = self._busy, False  # Before the query, so that news that comes during it stands.
        try:
            async with self._database.reader() as db:
                stalled, was_busy = (await db.execute(select(waited_long & ~working, active))).one()
        finally:
            self._busy |= was_busy
        if self._busy:
            self._ring_now()  # In case a ring was skipped during the query.
        # Twice in a row: just after a start, old jobs have not been taken yet.
        problem = "Jobs are queued, but no worker takes them." if stalled and self._was_stalled else None
        self._was_stalled = bool(stalled)
        self._service.report("stall", problem)
