"""An OpenAPI document as flat tables: operations by group, each with its fields."""

from collections.abc import Iterator
from dataclasses import dataclass

from hive_gateway.dashboard.formats import as_text
from hive_gateway.fronts.openapi import Json

_DEEPEST = 3
_LIMITS = {"default": "default", "minimum": "at least", "maximum": "at most", "maxLength": "length up to"}


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    required: bool
    description: str
    limits: str


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    source: Json
    inputs: list[list[Field]]
    """One list for each form of the request."""
    outputs: list[list[Field]]


def outline(document: Json) -> dict[str, list[Operation]]:
    schemas = _Schemas(document["components"]["schemas"])
    groups: dict[str, list[Operation]] = {}
    for path, methods in document["paths"].items():
        for method, source in methods.items():
            parameters = [
                schemas.field(f"{one['name']} ({one['in']})", one["schema"], one.get("required", False))
                for one in source.get("parameters", ())
                if one["name"] != "Idempotency-Key"
            ]
            inputs = [parameters + fields for fields in schemas.forms(source.get("requestBody", {}))]
            operation = Operation(method.upper(), path, source, inputs, schemas.forms(source["responses"]["200"]))
            groups.setdefault(source.get("tags", ["other"])[0], []).append(operation)
    return dict(sorted(groups.items()))


class _Schemas:
    def __init__(self, named: Json) -> None:
        self._named = named

    def forms(self, message: Json) -> list[list[Field]]:
        schema = message.get("content", {}).get("application/json", {}).get("schema", {})
        return [list(self._fields(option, "", 1)) for option in self._options(schema)]

    def field(self, name: str, schema: Json, required: bool) -> Field:
        facts = self._options(schema)[0] | schema
        limits = [
            f"{words} {as_text(facts[key])}" for key, words in _LIMITS.items() if facts.get(key) not in (None, "")
        ]
        return Field(name, self._kind(schema), required, facts.get("description", ""), ", ".join(limits))

    def _options(self, schema: Json) -> list[Json]:
        if "$ref" in schema:
            return self._options(self._named[schema["$ref"].rpartition("/")[2]])
        choices = schema.get("anyOf") or schema.get("oneOf")
        return [option for choice in choices for option in self._options(choice)] if choices else [schema]

    def _kind(self, schema: Json) -> str:
        kinds = []
        for option in self._options(schema):
            if "enum" in option or "const" in option:
                kinds += [f'"{value}"' for value in option.get("enum") or [option["const"]]]
            elif option.get("type") == "array":
                kinds.append(f"list of {self._options(option.get('items', {}))[0].get('type', 'any')}")
            else:
                kinds.append(option.get("type", "any"))
        return " | ".join(dict.fromkeys(kinds))

    def _fields(self, schema: Json, prefix: str, depth: int) -> Iterator[Field]:
        for name, inner in schema.get("properties", {}).items():
            yield self.field(prefix + name, inner, name in schema.get("required", ()))
            for option in self._options(inner) if depth < _DEEPEST else ():
                part, mark = (self._options(option["items"])[0], "[].") if "items" in option else (option, ".")
                yield from self._fields(part, prefix + name + mark, depth + 1)
