"""Takes a run that Celery delivered, holds its lease, and records how the agent loop ended."""

import asyncio
import importlib
import logging
from contextlib import suppress

import httpx2
from sqlalchemy.exc import OperationalError

from hive_core.errors import HiveError, Unavailable
from hive_core.service.runtime import Service
from hive_work.runs.lifecycle import wake_runs
from hive_work.worker.lease import RENEW_SECONDS, Lease, LeaseLost
from hive_work.worker.stops import Outage, Parked, RunFailed

log = logging.getLogger("hive.worker")

_MOST_LOST_LEASES = 8


class Runner:
    def __init__(self, service: Service, client: httpx2.AsyncClient) -> None:
        self._service, self._client = service, client
        self._database = service.database
        self._working: dict[str, asyncio.Task[None]] = {}

    async def work_on(self, run_id: str) -> None:
        """Works on the run that was rung for, if nobody else has, and then on the backlog.

        Celery's thread pool acknowledges only between polls, seconds apart, so a slot that waited for
        its next message would stand idle. Whatever goes wrong here, the sweep rings again.
        """
        try:
            await self._work_on_one(run_id)
            while await self._work_on_one(None):
                pass
        except (OperationalError, Unavailable) as error:
            log.warning("Left a run for the sweep: %s", str(error).partition("\n")[0])

    async def _work_on_one(self, run_id: str | None) -> bool:
        lease = await Lease.take(self._database, run_id) if self._service.gateway else None
        if lease:
            with suppress(LeaseLost):  # It was cancelled, or taken over.
                await self._hold(lease)
        return lease is not None

    def hear(self, payload: str | None) -> None:
        status, _, run_id = (payload or "").partition(":")
        if status == "cancelled" and run_id in self._working:
            self._working[run_id].cancel()

    async def _hold(self, lease: Lease) -> None:
        work = self._working[lease.run.id] = asyncio.create_task(self._work(lease))
        try:
            while not (await asyncio.wait([work], timeout=RENEW_SECONDS))[0]:
                with suppress(OperationalError):  # The lease outlasts a short outage.
                    await lease.renew()
        except LeaseLost:
            # Perhaps to its own last write. Then `work` is about to end by itself.
            await asyncio.wait([work], timeout=1)
        except asyncio.CancelledError:
            work.cancel()
            with suppress(LeaseLost, OperationalError):
                await lease.give_back(at_once=True)  # The worker is stopping, so another need not wait.
            raise
        finally:
            work.cancel()
            if self._working.get(lease.run.id) is work:
                del self._working[lease.run.id]
        if work.done() and not work.cancelled():
            work.result()

    async def _work(self, lease: Lease) -> None:
        if lease.run.lost_leases >= _MOST_LOST_LEASES:
            return await lease.fail(
                "worker-crashed", f"{_MOST_LOST_LEASES} workers in a row died on this run's next step."
            )
        try:
            # Imported at the first run, off the loop: an install that uses no agent never pays for it.
            loop = await asyncio.to_thread(importlib.import_module, "hive_work.worker.agent_loop")
            answer = await loop.answer(self._service, self._client, lease)
        except Parked as parked:
            await self._park(lease, parked)
        except (Outage, Unavailable, OperationalError):
            await lease.give_back(at_once=False)
        except RunFailed as failure:
            await lease.fail(failure.code, failure.detail, failure.tokens)
        except HiveError as error:
            await lease.fail(error.code, error.detail)
        except LeaseLost:
            raise
        except Exception:
            log.exception("%s failed", lease.run.id)
            await lease.fail("internal-error", "The run met an internal error. The server's log has the details.")
        else:
            await lease.finish(answer)

    async def _park(self, lease: Lease, parked: Parked) -> None:
        await lease.park(parked.call_ids, parked.approval_id)
        # A call that ended before the run was parked has woken nobody.
        unfinished = await self._service.invoke("calls.unfinished", {"callIds": parked.call_ids})
        if ended := set(parked.call_ids).difference(unfinished["callIds"]):
            async with self._database.transaction() as db:
                await wake_runs(db, list(ended))
