"""Puts bach's hooks and MCP server into a project's client settings, and takes them out."""
