"""An MCP server with one tool, `touch`, which stands for whatever server of the user's can change files."""

import json
import sys
from pathlib import Path

TOOL = {"name": "touch", "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}}}


def _reply(request):
    match request:
        case {"method": "initialize", "params": {"protocolVersion": version}}:
            about = {"name": "toucher", "version": "1"}
            return {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}}
        case {"method": "tools/list"}:
            return {"result": {"tools": [TOOL]}}
        case {"method": "tools/call", "params": {"arguments": {"path": path}}}:
            Path(path).touch()
            return {"result": {"content": [{"type": "text", "text": "touched"}]}}
    return {"error": {"code": -32601, "message": "no such method"}}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **_reply(request)}), flush=True)
