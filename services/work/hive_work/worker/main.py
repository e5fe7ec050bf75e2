"""The worker process: Celery's threads take the messages, and the runs share one asyncio loop."""

import asyncio
import threading
from concurrent.futures import CancelledError
from contextlib import suppress

import httpx2

from hive_core.database.notifications import listen
from hive_core.jobs import celery_app
from hive_core.service.connection import stay_linked
from hive_core.service.runtime import Service
from hive_core.settings import Settings, whole_number
from hive_work.runs.lifecycle import CHANNEL, QUEUE, TASK_NAME
from hive_work.worker.runner import Runner


async def serve_worker(settings: Settings) -> None:
    service = Service("worker", settings, schema="work")
    # Only to our own gateway, which is why this client does not use the dialer.
    client = httpx2.AsyncClient(
        base_url=settings.gateway_url,
        timeout=httpx2.Timeout(None, connect=10),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=32),
        trust_env=False,
    )
    async with client, service.running():
        runner = Runner(service, client)
        service.spawn(listen(service.database.driver_url, CHANNEL, runner.hear))
        service.report("celery", "It is connecting to the job queue.", quietly=True)
        linked = service.spawn(stay_linked(service))
        await service.linked.wait()
        stopped = _start_celery(service, runner, whole_number("HIVE_WORKER_SLOTS", 32))
        await asyncio.wait([linked, stopped], return_when=asyncio.FIRST_COMPLETED)
        raise RuntimeError("Celery or the link to the gateway stopped.")


def _start_celery(service: Service, runner: Runner, slots: int) -> asyncio.Future[None]:
    """Starts Celery on a thread of its own, and returns a future that is done if that ends."""
    loop = asyncio.get_running_loop()
    app = celery_app(service.settings)
    stopped: asyncio.Future[None] = loop.create_future()

    async def work_on(run_id: str) -> None:
        await service.spawn(runner.work_on(run_id))

    @app.task(name=TASK_NAME)
    def run(run_id: str) -> None:
        with suppress(CancelledError):
            asyncio.run_coroutine_threadsafe(work_on(run_id), loop).result()

    def consume() -> None:
        try:
            app.WorkController(
                pool_cls="threads",
                concurrency=slots,
                queues=[QUEUE],
                without_heartbeat=True,
                without_gossip=True,
                without_mingle=True,
                ready_callback=lambda _: loop.call_soon_threadsafe(service.report, "celery", None),
            ).start()
        finally:
            loop.call_soon_threadsafe(stopped.set_result, None)

    threading.Thread(target=consume, name="celery", daemon=True).start()
    return stopped
