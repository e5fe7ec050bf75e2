"""Picks the agent for a job."""

from sqlalchemy import func, select

from hive_core.actions import Call
from hive_core.errors import Conflict, NotFound
from hive_work.agents.agent import Agent
from hive_work.agents.tables import AgentRow
from hive_work.runs.tables import RunRow


async def choose_agent(call: Call, wanted: str | None) -> Agent:
    """The agent with this id or name. With none named, the least busy one that is not the caller."""
    load = select(func.count()).where(RunRow.agent_id == AgentRow.id, RunRow.finished_at.is_(None)).scalar_subquery()
    async with call.service.database.session() as db:
        order = AgentRow.id == (call.caller.agent_id or ""), load, AgentRow.created_at
        agents = [Agent.model_validate(row) for row in await db.scalars(select(AgentRow).order_by(*order))]
    if not agents:
        model = await call.service.invoke("models.describe")  # With no model, this says how to add one.
        raise NotFound(
            "There is no agent yet. The owner creates one in the dashboard, or with: hive call agents.create "
            f"""'{{"id": "helper", "name": "Helper", "model": "{model["id"]}"}}'""",
            code="no-agent",
        )
    agent = _named(agents, wanted) if wanted else agents[0]
    await call.service.invoke("models.describe", {"id": agent.model})
    return agent


def _named(agents: list[Agent], wanted: str) -> Agent:
    rough = wanted.strip().casefold()
    found = [agent for agent in agents if agent.id == wanted] or [
        agent for agent in agents if rough in (agent.id.casefold(), agent.name.casefold())
    ]
    if not found:
        raise NotFound(f"There is no agent {wanted}. Choose from: {', '.join(agent.id for agent in agents[:50])}.")
    if len(found) > 1:
        ids = [agent.id for agent in found]
        raise Conflict(f"Several agents are called {wanted}. Give an id: {', '.join(ids)}.", candidates=ids)
    return found[0]
