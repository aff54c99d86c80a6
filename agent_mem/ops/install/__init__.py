"""Setting up coding agents: rule files, skills, hooks and MCP."""
