"""The commands that run the host."""

import asyncio
import importlib.util
import json
import logging
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from reference_impl.catalog import TOKEN_VARIABLE
from reference_impl.cli.hints import hint
from reference_impl.cli.terminal import UsageError, print_json, readable_json, say
from reference_impl.guest.jsontext import NOT_JSON, find
from reference_impl.host import Approver, Host, SetupError, ToolError

MAX_PARAMS_BYTES = 32 * 2**20


class _SayHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"ghtools: {record.getMessage()}")


_SAY = _SayHandler()


def auth(_options: Namespace) -> int:
    with _open_host() as host:
        try:
            login = find(host.validate_token(), "login")
        except ToolError as error:
            return _report(error, "get_authenticated_user")
    print(
        "The token is valid" + (f", and belongs to {json.dumps(login)}." if isinstance(login, str) else ".")
    )
    return 0


def call(options: Namespace) -> int:
    params = _read_params(options)
    with _open_host(["*"] if options.yes else [], _ask) as host:
        try:
            if not options.dry_run:
                print_json(host.call_text(options.tool, params))
            elif request := host.preview(options.tool, params):
                print_json(json.dumps(request))
            else:
                say(f"{options.tool} makes no request.")
        except ToolError as error:
            return _report(error, options.tool)
    return 0


def mcp(options: Namespace) -> int:
    if importlib.util.find_spec("mcp") is None:
        raise UsageError(
            "This needs the MCP SDK. Install this project with its `mcp` extra, or `pip install mcp`."
        )
    from reference_impl.mcp_server import serve

    with _open_host(options.allow) as host:
        if not host.has_token:
            say(f"ghtools: {TOKEN_VARIABLE} is not set, so calls to GitHub will fail.")
        asyncio.run(serve(host))
    return 0


def _open_host(allow: Iterable[str] = (), approve: Approver | None = None) -> Host:
    # An outcome does not say why a request failed; the host's log does.
    logging.getLogger("reference_impl.host").addHandler(_SAY)
    try:
        return Host(allow=allow, approve=approve)
    except SetupError as error:
        raise UsageError(error) from None


def _read_params(options: Namespace) -> Any:
    if "-" in (options.params, options.file):
        source, raw = "standard input", _read_capped(sys.stdin.buffer)
    elif options.file is not None:
        with Path(options.file).open("rb") as file:
            source, raw = options.file, _read_capped(file)
    else:
        source, raw = "the command line", os.fsencode("{}" if options.params is None else options.params)
    try:
        return json.loads(raw)
    except NOT_JSON as error:
        raise UsageError(f"The params from {source} are not JSON: {error}") from None


def _read_capped(stream: BinaryIO) -> bytes:
    raw = stream.read(MAX_PARAMS_BYTES + 1)
    if len(raw) > MAX_PARAMS_BYTES:
        raise UsageError(f"The params are over {MAX_PARAMS_BYTES // 2**20} MiB.")
    return raw


def _ask(tool: str, params: Mapping[str, Any]) -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    shown = readable_json(json.dumps(params, ensure_ascii=False).encode(errors="backslashreplace").decode())
    print(f"{shown}\nRun {tool} with these params? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.buffer.readline().strip().lower() in (b"y", b"yes")


def _report(error: ToolError, tool: str) -> int:
    lines = {"kind": error.kind, "code": error.code, "message": error.message, "hint": hint(error, tool)}
    for label, text in lines.items():
        if text:
            say(f"{label + ':':9}{text}")
    return 1
