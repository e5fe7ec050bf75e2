"""The `@action` decorator: one declaration gives the REST route, the tool, the CLI call and the docs."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_type_hints

from pydantic import ValidationError, create_model

from hive_core.actions.call import Call
from hive_core.actions.manifest import ActionSpec, Channel, Effect, Facts, Reach, tool_name
from hive_core.errors import Invalid
from hive_core.schema import Model

Handler = Callable[..., Awaitable[Model]]
Prepare = Callable[[Call, Any], Awaitable[Facts]]


@dataclass(frozen=True)
class Action:
    spec: ActionSpec
    handler: Handler
    prepare: Prepare | None
    input_model: type[Model]
    takes_model: bool

    def parse(self, arguments: Any) -> Model:
        try:
            return self.input_model.model_validate(arguments, from_attributes=False)
        except ValidationError as error:
            raise Invalid.from_validation(error) from None

    def run(self, call: Call, args: Model) -> Awaitable[Model]:
        return self.handler(call, args) if self.takes_model else self.handler(call, **vars(args))


def action(
    name: str,
    effect: Effect,
    *,
    capability: str | None = None,
    reach: Reach = "device",
    channel: Channel | None = None,
    prepare: Prepare | None = None,
    routes: Sequence[str] = (),
    tool: str | bool = True,
    secrets: Sequence[str] = (),
    uses: Sequence[str] = (),
    services: Sequence[str] = (),
    lookup: bool = False,
    streams: bool = False,
    max_bytes: int = 4 * 2**20,
) -> Callable[[Handler], Action]:
    """Declares `async def handler(call, …) -> SomeModel`, whose docstring is the description.

    The arguments are the handler's keyword parameters, or one `args` parameter that is a `Model`.

    capability: the grant that a caller needs. Without one, only the owner may call.
    channel: how far the data may be trusted to go; `public` for the internet unless stated.
    prepare: `(call, args) -> Facts`, free of side effects, for facts that depend on the arguments.
    routes: further routes, as `GET /api/notes/{id}`, or `POST /api/handoff#plan` for `{action: "plan"}`.
    tool: the name that models see, or False to keep the action from them.
    secrets: the shared-env keys that the handler may read with `call.secret`.
    uses: the actions that this one calls, and that its approval covers.
    services: which services may call an `internal` action; `*` is all but `machine`.
    lookup: it only reads our own bookkeeping, and often, so the ledger leaves it out.
    streams: the handler sends its output as it comes, with `call.emit`.
    max_bytes: the largest request body.
    """

    def declare(handler: Handler) -> Action:
        description = inspect.getdoc(handler)
        if not description:
            raise TypeError(f"{name} needs a docstring: it is what people and models read.")
        if effect != "read" and any(route.startswith("GET ") for route in routes):
            raise TypeError(f"{name} has an effect, so a GET must not reach it.")
        hints = get_type_hints(handler, include_extras=True)
        parameters = list(inspect.signature(handler).parameters.values())[1:]
        takes_model = [parameter.name for parameter in parameters] == ["args"]
        input_model = hints["args"] if takes_model else _model_of(name, parameters, hints)
        input_schema = input_model.model_json_schema()
        output_schema = hints["return"].model_json_schema(mode="serialization")
        default_tool = tool_name(name) if tool and effect != "internal" else None
        spec = ActionSpec(
            name=name,
            description=" ".join(description.split()),
            effect=effect,
            reach=reach,
            channel=channel or ("public" if reach == "internet" else "local-only"),
            capability=capability,
            services=tuple(services),
            lookup=lookup,
            secrets=tuple(secrets),
            uses=tuple(uses),
            routes=tuple(routes),
            tool=tool if isinstance(tool, str) else default_tool,
            streams=streams,
            prepares=prepare is not None,
            max_bytes=max_bytes,
            input_schema=input_schema,
            output_schema=output_schema,
            secret_arguments=_secret_fields(input_schema),
            secret_results=_secret_fields(output_schema),
        )
        return Action(spec, handler, prepare, input_model, takes_model)

    return declare


def _model_of(name: str, parameters: list[inspect.Parameter], hints: dict[str, Any]) -> type[Model]:
    fields: dict[str, Any] = {
        parameter.name: (hints[parameter.name], ... if parameter.default is parameter.empty else parameter.default)
        for parameter in parameters
    }
    title = "".join(word[0].upper() + word[1:] for word in name.split(".")) + "Arguments"
    return create_model(title, __base__=Model, **fields)


def _secret_fields(schema: dict[str, Any]) -> tuple[str, ...]:
    return tuple(
        name
        for name, field in schema.get("properties", {}).items()
        if any(option.get("format") == "password" for option in (field, *field.get("anyOf", ())))
    )
