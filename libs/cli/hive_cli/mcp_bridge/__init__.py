"""`hivemind-mcp`: HivemindOS as a stdio MCP server."""
