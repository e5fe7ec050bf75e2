"""The name under which the owner sees an MCP client."""

import os
import re
from functools import cache
from secrets import token_hex

import psutil
from mcp_types import Implementation

from hive_cli.mcp_bridge.files import digest

_KNOWN = {
    "claude-ai": "Claude",
    "cursor-vscode": "Cursor",
    "gemini-cli": "Gemini CLI",
    "opencode": "OpenCode",
}


def readable_name(client: Implementation | None) -> str:
    """`claude-code` is Claude Code, and `codex-mcp-client` is Codex."""
    name = (client.name if client else "").removesuffix("-mcp-client")
    if name == "mcp" and not (client and client.title):  # The Python SDK's default.
        return _unnamed()
    if name in _KNOWN:
        return _KNOWN[name]
    if client and client.title:
        name = client.title
    elif name.islower():
        name = re.sub(r"[-_]", " ", name).title()
    words = "".join(letter if letter.isprintable() else " " for letter in name).split()
    return " ".join(words)[:80].strip() or _unnamed()


@cache
def _unnamed() -> str:
    """Access is remembered by name, so clients with none are told apart by the program that started the bridge."""
    try:
        parent = psutil.Process(os.getppid())
        return f"MCP client {digest(parent.cmdline(), parent.cwd())[:8]}"
    except psutil.Error:  # As under `docker compose exec`. It is then asked about at each start.
        return f"MCP client {token_hex(4)}"
