"""The routes that actions declare, such as `GET /api/notes/{id}` and `POST /api/handoff#run-subagent`."""

import re
from functools import lru_cache

from starlette.routing import compile_path

from hive_core.actions.manifest import ActionSpec
from hive_core.errors import HiveError, NotFound
from hive_gateway.routing.registry import Registry

Choices = dict[str | None, ActionSpec]
"""A route's actions by the value of the `action` field that selects each, or its one action under None."""


@lru_cache(maxsize=1)
def _table(registry: Registry, version: int) -> dict[str, tuple[re.Pattern[str], dict[str, Choices]]]:
    table: dict[str, tuple[re.Pattern[str], dict[str, Choices]]] = {}
    for spec in registry.specs():
        for route in spec.routes:
            method, _, target = route.partition(" ")
            path, _, choice = target.partition("#")
            _, methods = table.setdefault(path, (compile_path(path)[0], {}))
            methods.setdefault(method, {})[choice or None] = spec
    return dict(sorted(table.items(), key=lambda entry: entry[0].count("{")))  # Fixed paths win.


def declared_routes(registry: Registry) -> dict[str, dict[str, Choices]]:
    return {path: methods for path, (_, methods) in _table(registry, registry.version).items()}


def match_route(registry: Registry, method: str, path: str) -> tuple[Choices, dict[str, str]]:
    allowed: list[str] = []
    for pattern, methods in _table(registry, registry.version).values():
        if found := pattern.match(path):
            if method in methods:
                return methods[method], found.groupdict()
            allowed += methods
    if allowed or path.startswith("/api/actions/"):
        detail = f"This route takes {', '.join(allowed or ['POST'])}."
        raise HiveError(detail, code="method-not-allowed", status=405)
    raise NotFound("There is no such route. /docs lists them.", code="unknown-route")
