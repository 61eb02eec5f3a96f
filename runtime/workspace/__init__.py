"""The named operations that every face calls: the command line, the Python API, hooks, MCP and the chat.

Each is a function of the `Workspace`, which callers share, and of one caller's `Request`. They are in `sessions.py`,
`conversations.py`, `locking.py`, `files.py`, `edits.py`, `commands.py`, `changes.py`, `undos.py`,
`recovery.py`, `folders.py` and `messages.py`.
"""
