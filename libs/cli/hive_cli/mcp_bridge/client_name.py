"""The name under which the owner sees an MCP client."""

import re

from mcp_types import Implementation

_KNOWN = {
    "claude-ai": "Claude",
    "cursor-vscode": "Cursor",
    "gemini-cli": "Gemini CLI",
    "mcp": "MCP client",
    "opencode": "OpenCode",
}


def readable_name(client: Implementation | None) -> str:
    """`claude-code` is Claude Code, and `codex-mcp-client` is Codex."""
    name = (client.name if client else "").removesuffix("-mcp-client")
    if name in _KNOWN:
        return _KNOWN[name]
    if client and client.title:
        name = client.title
    elif name.islower():
        name = re.sub(r"[-_]", " ", name).title()
    words = "".join(letter if letter.isprintable() else " " for letter in name).split()
    return " ".join(words)[:80].strip() or _KNOWN["mcp"]
