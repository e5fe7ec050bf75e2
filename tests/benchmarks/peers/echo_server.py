"""The least that an MCP server can be, over stdio, so that what is measured is whatever stands in front of it."""

import json
import sys

ECHO = {
    "name": "echo",
    "description": "Returns its text.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}
METHODS = {
    "initialize": lambda params: {
        "protocolVersion": params["protocolVersion"],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "echo", "version": "1"},
    },
    "ping": lambda _: {},
    "tools/list": lambda _: {"tools": [ECHO]},
    "tools/call": lambda params: {"content": [{"type": "text", "text": params["arguments"]["text"]}]},
}

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            method = METHODS.get(request["method"])
            unknown = {"error": {"code": -32601, "message": "Method not found"}}
            outcome = {"result": method(request.get("params"))} if method else unknown
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}), flush=True)
