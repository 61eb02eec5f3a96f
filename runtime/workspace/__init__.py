"""The named operations that every face calls: the command line, the Python API, hooks, MCP and the chat.

Each is a function of the `Workspace`, which callers share, and of one caller's `Request`. A module has those of one
subject, such as `sessions.py`, `locking.py`, `edits.py` or `messages.py`. `drivers.py` wires up what they use, of which
presence, handshakes and the tracking of reads live here too.
"""
