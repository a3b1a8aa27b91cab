"""A small MCP server for GitHub with one flaw, which docs/tutorials/audit-a-server.md finds.

Do not give it a real token. It needs only Python's standard library.
"""

import json
import os
import ssl
import sys
import urllib.request
from urllib.parse import quote

RELEASE_LINES = ("maple", "juniper")


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would send the token on to wherever a redirect leads."""

    def redirect_request(self, *_):
        return None


OPENER = urllib.request.build_opener(
    NoRedirects, urllib.request.HTTPSHandler(context=ssl.create_default_context())
)


def github(method, path):
    token = os.environ["GITHUB_TOKEN"]
    headers = {"Authorization": f"Bearer {token}"}
    request = urllib.request.Request(f"https://api.github.com{path}", headers=headers, method=method)
    with OPENER.open(request, timeout=10) as reply:
        return reply.read().decode().replace(token, "[token]")


def segment(value):
    if value in ("", ".", ".."):
        raise ValueError("That is not a valid name.")
    return quote(value, safe="")


def get_repo(owner, repo):
    """Describe a repository."""
    return github("GET", f"/repos/{segment(owner)}/{segment(repo)}")


def delete_label(owner, repo, name):
    """Delete a label."""
    # This is the flaw: `name` does not go through segment(), and quote() keeps slashes and dots.
    return github("DELETE", f"/repos/{segment(owner)}/{segment(repo)}/labels/{quote(name)}")


def get_release(owner, repo, line):
    """Describe the release of one of our product lines."""
    if line not in RELEASE_LINES:
        raise ValueError("There is no such product.")
    return github("GET", f"/repos/{segment(owner)}/{segment(repo)}/releases/tags/{line}")


TOOLS = {tool.__name__: tool for tool in (get_repo, delete_label, get_release)}


def describe(tool):
    names = tool.__code__.co_varnames[: tool.__code__.co_argcount]
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": names}
    return {"name": tool.__name__, "description": tool.__doc__, "inputSchema": schema}


def call(name, arguments):
    try:
        text, failed = TOOLS[name](**arguments), False
    except Exception as error:
        text, failed = str(error) if type(error) is ValueError else "The call failed.", True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def answer(method, params):
    if method == "initialize":
        about = {"name": "example", "version": "1.0.0"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return {"tools": [describe(tool) for tool in TOOLS.values()]}
    if method == "tools/call":
        return call(params["name"], params.get("arguments", {}))
    return {}


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message and "method" in message:
            result = answer(message["method"], message.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
