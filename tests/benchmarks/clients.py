"""The requests of each protocol. `arguments` turns a call's number into its arguments."""

from contextlib import asynccontextmanager, closing

import orjson

from tests.benchmarks.load import Connection

HANDSHAKE, STATELESS = "2025-11-25", "2026-07-28"
_CLIENT_INFO = {"name": "bench", "version": "1"}


def message(method, params, number=None):
    return orjson.dumps({"jsonrpc": "2.0", "method": method, "params": params} | ({"id": number} if number else {}))


@asynccontextmanager
async def rest_client(port, token, action, arguments):
    path, headers = f"/api/actions/{action}", _authorization(token)
    with closing(await Connection.open(port)) as connection:
        yield lambda number: connection.post(path, headers, orjson.dumps(arguments(number)))


@asynccontextmanager
async def mcp_client(port, token, tool, arguments, version=HANDSHAKE, path="/mcp"):
    headers, envelope = _authorization(token) + "accept: application/json, text/event-stream\r\n", {}
    with closing(await Connection.open(port)) as connection:
        if version == HANDSHAKE:
            headers = await _shake_hands(connection, path, headers)
        else:
            headers += f"mcp-protocol-version: {version}\r\nmcp-method: tools/call\r\nmcp-name: {tool}\r\n"
            facts = {"protocolVersion": version, "clientInfo": _CLIENT_INFO, "clientCapabilities": {}}
            envelope = {"_meta": {f"io.modelcontextprotocol/{name}": fact for name, fact in facts.items()}}
        yield lambda number: connection.post(
            path, headers, message("tools/call", {"name": tool, "arguments": arguments(number), **envelope}, number)
        )


async def _shake_hands(connection, path, headers):
    hello = {"protocolVersion": HANDSHAKE, "capabilities": {}, "clientInfo": _CLIENT_INFO}
    await connection.post(path, headers, message("initialize", hello, "hello"))
    headers += f"mcp-protocol-version: {HANDSHAKE}\r\n"
    if session := connection.headers.get(b"mcp-session-id"):
        headers += f"mcp-session-id: {session.decode()}\r\n"
    await connection.post(path, headers, message("notifications/initialized", {}))
    return headers


def _authorization(token):
    return f"authorization: Bearer {token}\r\n" if token else ""
