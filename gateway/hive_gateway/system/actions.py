"""The state of the install."""

from importlib.metadata import version

from hive_core.actions import Call, action
from hive_core.schema import Model
from hive_gateway.gateway import Gateway


class Part(Model):
    name: str
    ready: bool
    problems: list[str]


class SystemStatus(Model):
    version: str
    ready: bool
    parts: list[Part]


@action("system.status", "read", routes=["GET /api/status"])
async def status(call: Call) -> SystemStatus:
    """Says whether each part is ready, and what is wrong with one that is not."""
    health = await call.use(Gateway).health()
    parts = [Part(name=name, ready=not problems, problems=problems) for name, problems in health.items()]
    return SystemStatus(version=version("hivemindos"), ready=all(part.ready for part in parts), parts=parts)
