"""Opening a SQLite file without creating it takes a URI."""

import os
from urllib.parse import quote


def sqlite_uri(path: str, mode: str) -> str:
    """Not `Path.as_uri`, which makes the server of a Windows share a host that SQLite refuses."""
    slashed = path.replace(os.sep, "/")
    return f"file://{'' if slashed.startswith('/') else '/'}{quote(os.fsencode(slashed), safe='/:')}?mode={mode}"
