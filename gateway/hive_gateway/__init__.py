"""The one door: sign-in, tokens, the guard, and the REST, MCP and dashboard fronts."""
