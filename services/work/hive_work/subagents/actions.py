"""Spawn, check, await, run and cancel."""

from typing import Annotated

from hive_core.actions import Call, action
from hive_core.errors import Conflict
from hive_core.schema import Id, Model, doc
from hive_work.agents.choice import choose_agent
from hive_work.runs.job import Job, Timeout, Words, finished_job, job_of, own_run
from hive_work.runs.lifecycle import cancel_runs, create_run, run_id_for
from hive_work.runs.tables import RunRow


class Task(Model):
    task: Words
    """All that the subagent needs to know. It sees nothing of your conversation."""
    agent: Id | None = None
    """An agent's id or name. Left out, the least busy other agent takes it."""
    response_budget_chars: Annotated[int, doc("The longest answer to get back.", ge=1000, le=12_000)] = 6000


class AwaitedTask(Task):
    timeout_seconds: Timeout | None = None


@action(
    "subagents.spawn",
    "write",
    capability="subagents",
    tool="spawn_subagent",
    routes=["POST /api/handoff#spawn-subagent", "POST /api/runs"],
)
async def spawn(call: Call, args: Task) -> Job:
    """Starts a fresh, isolated agent on a task, and returns its job id at once."""
    return await job_of(call, await _start(call, args))


@action(
    "subagents.check",
    "read",
    capability="subagents",
    tool="check_subagent",
    routes=["POST /api/handoff#check-subagent"],
)
async def check(call: Call, job_id: Id) -> Job:
    """Gives a job's status, and its result if it is done. It never waits."""
    return await job_of(call, await own_run(call, job_id))


@action(
    "subagents.await",
    "read",
    capability="subagents",
    tool="await_subagent",
    routes=["POST /api/handoff#await-subagent"],
)
async def await_job(call: Call, job_id: Id, timeout_seconds: Timeout | None = None) -> Job:
    """Waits for a job to end, and gives its result."""
    run = await own_run(call, job_id)
    if call.caller.kind == "run" and run.finished_at is None and run.creator != call.caller.key:
        # Otherwise two runs could wait for each other, and parked time counts toward no limit.
        waiter = await call.db.get_one(RunRow, call.caller.id)
        if waiter.chat_id is None or run.chat_id is not None:
            raise Conflict("A subagent waits only for jobs that it started. Use check_subagent.")
    return await finished_job(call, run, timeout_seconds)


@action(
    "subagents.run", "write", capability="subagents", tool="run_subagent", routes=["POST /api/handoff#run-subagent"]
)
async def run_job(call: Call, args: AwaitedTask) -> Job:
    """Starts a fresh, isolated agent on a task, waits for it, and gives its final answer."""
    return await finished_job(call, await _start(call, args), args.timeout_seconds)


@action("subagents.cancel", "write", capability="subagents", routes=["POST /api/runs/{jobId}/cancel"])
async def cancel(call: Call, job_id: Id) -> Job:
    """Stops a job or chat turn and all that it started, and withdraws what they asked the owner."""
    async with call.service.database.transaction() as db:
        call.caller.require_own(await db.get(RunRow, job_id), "job")
        cancelled = await cancel_runs(db, RunRow.id == job_id)
    # The dispatcher would do this in a moment, but no card may outlast the reply that says `cancelled`.
    await call.service.invoke("runs.end", {"runIds": cancelled})
    return await job_of(call, await own_run(call, job_id))


async def _start(call: Call, args: Task) -> RunRow:
    async with call.service.database.session() as db:
        if started := await db.get(RunRow, run_id_for(call)):
            return started
    agent = await choose_agent(call, args.agent)
    return await create_run(call, agent, args.task, response_budget=args.response_budget_chars)
