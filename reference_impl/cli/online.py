"""The commands that run the host."""

import asyncio
import json
import logging
import signal
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping
from typing import Any

from reference_impl.catalog import TOKEN_VARIABLE, find_tool, writes
from reference_impl.cli.hints import UNCERTAIN, hint
from reference_impl.cli.params_source import read_params
from reference_impl.cli.terminal import UsageError, print_json, readable_json, say
from reference_impl.guest.jsontext import find
from reference_impl.host import Approver, Host, SetupError, ToolError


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
    params = read_params(options)
    approved = False

    def approve(tool: str, checked: Mapping[str, Any]) -> bool:
        nonlocal approved
        approved = options.yes or _ask(tool, checked)
        return approved

    with _open_host(approve=approve) as host:
        try:
            if not options.dry_run:
                print_json(host.call_text(options.tool, params))
            elif request := host.preview(options.tool, params):
                print_json(json.dumps(request))
            else:
                say(f"{options.tool} makes no request.")
        except ToolError as error:
            return _report(error, options.tool)
        except KeyboardInterrupt:
            if approved and (tool := find_tool(options.tool)) and writes(tool):
                say(f"ghtools: Interrupted. {UNCERTAIN}")
            raise
    return 0


def mcp(options: Namespace) -> int:
    try:
        from reference_impl.mcp_server import serve
    except ImportError as error:
        raise UsageError(
            f"This needs the MCP SDK ({error}). Install this project with its `mcp` extra."
        ) from None

    # The SDK reads its input in a thread that cannot be cancelled: KeyboardInterrupt would wait for a line.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with _open_host(options.allow) as host:
        if not host.has_token:
            say(f"ghtools: {TOKEN_VARIABLE} is not set, so calls to GitHub will fail.")
        try:
            asyncio.run(serve(host))
        except* BrokenPipeError:
            # The SDK leaves its own writer unflushed, of which Python 3.13 would complain at exit.
            sys.unraisablehook = lambda _unraisable: None
            raise BrokenPipeError from None
    return 0


def _open_host(allow: Iterable[str] = (), approve: Approver | None = None) -> Host:
    # An outcome does not say why a request failed; the host's log does.
    logging.getLogger("reference_impl.host").addHandler(_SAY)
    try:
        return Host(allow=allow, approve=approve)
    except SetupError as error:
        raise UsageError(error) from None


def _ask(tool: str, params: Mapping[str, Any]) -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    shown = readable_json(json.dumps(params, ensure_ascii=False).encode(errors="backslashreplace").decode())
    print(f"{shown}\nRun {tool} with these params? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.buffer.readline()
    if not answer.endswith(b"\n"):
        say("")
    return answer.strip().lower() in (b"y", b"yes")


def _report(error: ToolError, tool: str) -> int:
    lines = {"kind": error.kind, "code": error.code, "message": error.message, "hint": hint(error, tool)}
    for label, text in lines.items():
        if text:
            say(f"{label + ':':9}{text}")
    return 1
