"""Sets up coding agents to use amem: their rule files, skills, hooks and MCP servers."""
