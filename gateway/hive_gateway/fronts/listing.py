"""An action as callers see it in a listing."""

from typing import Any

from hive_core.actions.manifest import ActionSpec, Effect
from hive_core.schema import Model


class ListedAction(Model):
    name: str
    description: str
    effect: Effect
    capability: str | None
    tool: str | None
    """Its name for models and MCP clients. Null if they do not get it."""
    input_schema: dict[str, Any]

    @classmethod
    def of(cls, spec: ActionSpec) -> "ListedAction":
        return cls.model_validate(spec)


class ListedActions(Model):
    actions: list[ListedAction]
