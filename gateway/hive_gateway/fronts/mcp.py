"""`/mcp`: every action that a caller may use, as a tool."""

from importlib.metadata import version
from typing import Any

import mcp_types as types
import orjson
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request

from hive_core.actions.manifest import IRREVERSIBLE, ActionSpec
from hive_core.errors import HiveError
from hive_gateway.calls.record import CallRecord
from hive_gateway.fronts.context import gateway_of, principal_of

IDEMPOTENCY_KEY = "hivemindos/idempotencyKey"
"""In a call's `_meta`."""

Context = ServerRequestContext[Any, Request]


def mcp_front() -> StreamableHTTPSessionManager:
    server: Server[Any] = Server(
        "HivemindOS",
        version=version("hivemindos"),
        instructions="A tool that needs the owner's approval waits until they answer.",
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
    )
    server.middleware.clear()  # Tracing, which nothing here collects.
    # With no sessions, each request stands on its own token and clients outlive a restart.
    # The door has already checked Host and Origin.
    return StreamableHTTPSessionManager(server, stateless=True, max_request_body_size=32 * 2**20)


async def _list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    assert context.request is not None
    specs = gateway_of(context.request).guard.may.listed(principal_of(context.request))
    return types.ListToolsResult(tools=[_tool(spec, spec.tool) for spec in specs if spec.tool])


async def _call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
    assert context.request is not None
    gateway = gateway_of(context.request)
    key = dict(context.meta or {}).get(IDEMPOTENCY_KEY)
    try:
        record = await gateway.guard.call(
            principal_of(context.request),
            gateway.registry.action_of_tool(params.name),
            params.arguments or {},
            via="mcp",
            key=None if key is None else str(key),
        )
        await record.rested(_has_outcome)
        return _result(record.unwrap(), is_error=False)
    except HiveError as error:
        return _result(error.problem(), is_error=True)


def _has_outcome(record: CallRecord) -> bool:
    return record.is_final or record.status == "outcome-unknown"


def _tool(spec: ActionSpec, name: str) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=spec.effect == "read",
        destructive_hint=spec.effect in (*IRREVERSIBLE, "admin"),
        open_world_hint=spec.reach == "internet",
    )
    return types.Tool(name=name, description=spec.description, input_schema=spec.input_schema, annotations=hints)


def _result(content: dict[str, Any], *, is_error: bool) -> types.CallToolResult:
    text = types.TextContent(type="text", text=orjson.dumps(content).decode())
    return types.CallToolResult(content=[text], structured_content=content, is_error=is_error)
