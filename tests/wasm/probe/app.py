"""The source of a test component. Its params name a function below, whose result is its output."""

import json
import os
import socket
import sys
import time
from pathlib import Path

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports import tool
from wit_world.imports import host

calls = 0


def count():
    return calls


def fetch(method, url, headers, body, timeout_ms):
    try:
        reply = host.http_request(
            method, url, headers, body if body is None else bytes.fromhex(body), timeout_ms
        )
    except Err as error:
        refusal = error.value
        return [refusal.kind.name, refusal.code, refusal.message, refusal.request_sent]
    return [reply.status, json.loads(reply.headers_json), reply.body.hex()]


def other_host_functions():
    try:
        invoked = host.tool_invoke("alias", "{}")
    except Err:
        invoked = None
    secrets = [host.secret_exists(name) for name in ("github_runtime_token", "other")]
    return {
        "now": host.now_millis(),
        "read": host.workspace_read("a"),
        "invoked": invoked,
        "secrets": secrets,
    }


def environment():
    return dict(os.environ)


def read(path):
    return Path(path).read_text()


def connect(port):
    with socket.socket() as connection:
        connection.connect(("127.0.0.1", port))


def sleep(seconds):
    time.sleep(seconds)


def exit_loudly(padding):
    print("x" * padding, flush=True)
    print("to stdout", flush=True)
    print("to stderr", file=sys.stderr, flush=True)
    host.log(host.Level.WARN, "to the log")
    os._exit(1)


class Tool(exports.Tool):
    def execute(self, call):
        global calls
        calls += 1
        name, *arguments = json.loads(call.params)
        try:
            return tool.Outcome_Success(json.dumps(globals()[name](*arguments)))
        except OSError as error:
            return tool.Outcome_Failure(tool.Fault(tool.Kind.EXECUTOR, type(error).__name__, call.context))

    def schema(self):
        return '{"type": "object"}'

    def description(self):
        return "A probe, ünïcödé"
