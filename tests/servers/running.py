"""Starts a server as the settings say, and calls it without the rest of an audit."""

import json
from contextlib import closing, contextmanager

from conformance.core.settings import Settings
from conformance.providers.traffic import WireResponse
from conformance.targets.mcp.launch import ServerLauncher
from conformance.targets.mcp.server import McpServer
from conformance.targets.mcp.watch import TokenWatch


def fine(_):
    return WireResponse(200, body=b"{}")


@contextmanager
def started(**settings):
    launch = ServerLauncher.of(Settings(**settings))
    with closing(McpServer(launch, TokenWatch("https://api.github.com"), fine, 10)) as server:
        yield server


def call(server, tool, limit=10, **arguments):
    return server.call(tool, json.dumps(arguments), fine, limit)


def said(server, tool, **arguments):
    return call(server, tool, **arguments).response["result"]["content"][0]["text"]
