"""The MCP front end. Only `amem mcp` imports it, since the SDK takes a second to load."""
