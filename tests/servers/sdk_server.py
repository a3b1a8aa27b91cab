"""A Streamable HTTP server made with the `mcp` SDK. It takes its token from the client's header."""

import sys
from urllib.parse import quote

import httpx
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("sdk")
api = httpx.Client(base_url="https://api.github.com")


@server.tool()
def get_user(name: str, context: Context) -> str:
    token = {"authorization": context.headers["authorization"]}
    return str(api.get(f"/users/{quote(name, safe='')}", headers=token).status_code)


server.run("streamable-http", port=3000, json_response="json" in sys.argv)
