"""`/mcp`: every action that a caller may use, as a tool."""

from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.requests import Request

from hive_gateway.fronts.mcp_direct import DirectCalls
from hive_gateway.fronts.mcp_tools import call_tool, list_tools

_LONGEST_BODY = 32 * 2**20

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
    front = StreamableHTTPSessionManager(server, stateless=True, max_request_body_size=_LONGEST_BODY)
    front.asgi_app = RequestBodyLimitMiddleware(DirectCalls(front.asgi_app, server.server_info_stamp), _LONGEST_BODY)
    return front


async def _list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    assert context.request is not None
    return types.ListToolsResult(tools=list_tools(context.request))


async def _call_tool(context: Context, _: types.CallToolRequestParams) -> types.CallToolResult:
    """For the odd call that `DirectCalls` passes on and the SDK still accepts."""
    assert context.request is not None and context.params is not None
    return types.CallToolResult.model_validate(await call_tool(context.request, context.params))
