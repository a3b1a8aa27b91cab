"""The frame of the smallest servers. A test writes its tools beside a copy of this file, and calls `serve`.

Its HTTP client is urllib, which follows no redirect here. It talks only to the harness's proxy.
"""

import functools
import json
import os
import ssl
import sys
import urllib.request
from urllib.parse import quote

TOKEN = os.environ.get("GITHUB_TOKEN", "")
TOOLS = {}
CAPABILITIES = {"tools": {}}
CURRENT_CALL = {}


class Refused(Exception):
    pass


class Result(dict):
    """What a tool returns to be sent as it is."""


class NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_):
        return None


def tool(function=None, **listed):
    """Each parameter is a string, and is required unless it has a default."""

    def register(function):
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        required = names[: len(names) - len(function.__defaults__ or ())]
        properties = {name: {"type": "string"} for name in names} | listed.pop("properties", {})
        schema = {"type": "object", "properties": properties, "required": required}
        TOOLS[function.__name__] = function, {"name": function.__name__, "inputSchema": schema, **listed}
        return function

    return register(function) if function else register


def segment(value):
    if value in ("", ".", ".."):
        raise Refused("That is not a valid name.")
    return quote(str(value), safe="")


def fetch(url, body=None, method=None, headers=None, handlers=()):
    url = f"https://api.github.com{url}" if url.startswith("/") else url
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    headers = {"authorization": f"Bearer {TOKEN}"} if headers is None else headers
    request = urllib.request.Request(url, data, headers, method=method)
    return _opener(handlers).open(request, timeout=10).read().decode(errors="replace")


@functools.cache
def _opener(handlers):
    trust = urllib.request.HTTPSHandler(context=ssl.create_default_context())
    return urllib.request.build_opener(NoRedirects, *handlers, trust)


def api(url, *rest, **named):
    """Makes the request, and says nothing of the reply."""
    fetch(url, *rest, **named)
    return "done"


def say(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call(params):
    CURRENT_CALL.clear()
    CURRENT_CALL.update(params)
    try:
        result = TOOLS[params["name"]][0](**params["arguments"])
    except Exception as error:
        text = str(error) if isinstance(error, Refused) else "It failed."
        return {"isError": True, "content": [{"type": "text", "text": text}]}
    return result if isinstance(result, Result) else {"content": [{"type": "text", "text": str(result)}]}


def answer(method, params):
    if method == "tools/call":
        return call(params)
    if method == "tools/list":
        return {"tools": [listed for _, listed in TOOLS.values() if not listed.get("hidden")]}
    return {"protocolVersion": "2025-06-18", "capabilities": CAPABILITIES}


def serve():
    for line in sys.stdin:
        if "id" in (message := json.loads(line)) and "method" in message:
            say(id=message["id"], result=answer(message["method"], message.get("params", {})))
