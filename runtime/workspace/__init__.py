"""The named operations that every face calls: the command line, the Python API, hooks, MCP and the chat."""
