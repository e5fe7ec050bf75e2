"""Answers a well-formed `tools/call` itself, and leaves every other request to the SDK.

For each request the SDK builds a transport and task groups, which cost several times what the guard does.
The checks here are the SDK's own, so whatever they turn down gets the SDK's own error.
"""

from contextlib import suppress
from typing import Any

import mcp_types as types
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER, check_accept_headers
from mcp.shared.inbound import (
    MCP_PROTOCOL_VERSION_HEADER,
    InboundModernRoute,
    classify_inbound_request,
    find_duplicated_routing_header,
)
from mcp.shared.jsonrpc_dispatcher import cancelled_request_id_from_params
from mcp_types.methods import validate_client_request
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic_core import from_json
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hive_core.schema import new_id
from hive_gateway.fronts.context import principal_of
from hive_gateway.fronts.mcp_reply import Reply

CallKey = tuple[str, str | None, types.RequestId | None]
"""The caller, its client's session id, and the request's id."""


class DirectCalls:
    def __init__(self, sdk: ASGIApp, server_info: dict[str, Any]) -> None:
        self._sdk = sdk
        self._modern_fields = {"resultType": "complete", "_meta": {types.SERVER_INFO_META_KEY: server_info}}
        self._cancellable: dict[CallKey, Reply] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body = await request.body()
        message: Any = None
        with suppress(ValueError):
            message = from_json(body)
        version = request.headers.get(MCP_PROTOCOL_VERSION_HEADER, types.DEFAULT_NEGOTIATED_VERSION)
        match message:
            case {"method": "tools/call"} if call := _well_formed_call(request, message, version):
                if version in HANDSHAKE_PROTOCOL_VERSIONS:
                    return await self._answer_until_cancelled(request, call, send)
                return await Reply(request, call, self._modern_fields).send(receive, send)
            case {"method": "notifications/cancelled", "params": dict(params)}:
                if reply := self._cancellable.get(_key(request, cancelled_request_id_from_params(params))):
                    reply.cancel()
            case {"method": "initialize"}:
                send = _with_session_id(send)
        await self._sdk(scope, _replaying(body, receive), send)

    async def _answer_until_cancelled(self, request: Request, call: types.JSONRPCRequest, send: Send) -> None:
        """Before 2026-07-28, a client that gives up says so in another request, and leaves this one open."""
        key = _key(request, call.id)
        reply = self._cancellable[key] = Reply(request, call, {})
        try:
            await reply.send(request.receive, send)
        finally:
            if self._cancellable.get(key) is reply:
                del self._cancellable[key]


def _well_formed_call(request: Request, message: dict[str, Any], version: str) -> types.JSONRPCRequest | None:
    is_json = request.headers.get("content-type", "").partition(";")[0] == "application/json"
    if request.method != "POST" or not is_json or not all(check_accept_headers(request)):
        return None
    if version not in HANDSHAKE_PROTOCOL_VERSIONS:
        headers = request.headers.items()
        route = classify_inbound_request(message, headers=dict(headers))
        if find_duplicated_routing_header(headers) or not isinstance(route, InboundModernRoute):
            return None
    try:
        call = types.JSONRPCRequest.model_validate(message)
        validate_client_request(call.method, version, call.params)
    except ValueError:
        return None
    return call


def _key(request: Request, request_id: types.RequestId | None) -> CallKey:
    return principal_of(request).key, request.headers.get(MCP_SESSION_ID_HEADER), request_id


def _with_session_id(send: Send) -> Send:
    """The id only tells apart the request ids of clients that share a token. It is not stored, so it never expires."""

    async def send_with_id(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], (MCP_SESSION_ID_HEADER.encode(), new_id("session").encode())]
        await send(message)

    return send_with_id


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
