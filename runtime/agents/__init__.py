"""Agent clients: their hooks, the MCP server, and wiring both into a project."""
