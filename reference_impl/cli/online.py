"""The commands that run the host."""

import asyncio
import json
import logging
import signal
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping
from typing import Any

from reference_impl.catalog import find_tool, writes
from reference_impl.cli.hints import hint
from reference_impl.cli.params_source import read_params
from reference_impl.cli.terminal import UsageError, print_json, readable_json, say
from reference_impl.host import Approver, Host, SetupError, ToolError
from reference_impl.host.api_root import GITHUB
from reference_impl.host.hints import UNCERTAIN


class _SayHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"ghtools: {record.getMessage()}")


# `call` prints its own failure and warnings, so only the MCP server shows the host's log.
_LOG = logging.getLogger("reference_impl.host")
_LOG.addHandler(logging.NullHandler())


def auth(options: Namespace) -> int:
    with _open_host(options) as host:
        try:
            account = host.validate_token()
        except ToolError as error:
            return _report(error, "get_authenticated_user", host)
    verdict = "The token is valid" + ("" if host.api_url == GITHUB.url else f" at {host.api_url}")
    match account:
        case {"login": str(login)}:
            verdict += f", and belongs to {json.dumps(login)}"
        case {"type": "Installation", "repositories": int(count)}:
            reach = "1 repository" if count == 1 else f"{count} repositories"
            verdict += f", and belongs to Actions or an App's installation, with access to {reach}"
    print(f"{verdict}.")
    return 0


def call(options: Namespace) -> int:
    params = read_params(options)
    approved = False

    def approve(tool: str, checked: Mapping[str, Any]) -> bool:
        nonlocal approved
        approved = options.yes or _ask(tool, checked)
        return approved

    with _open_host(options, approve=approve) as host:
        try:
            if not options.dry_run:
                result = host.run(options.tool, params)
                print_json(result.output)
                sys.stdout.flush()  # At a terminal, a warning must follow the output to be seen.
                for warning in result.warnings:
                    say(f"warning: {warning}")
            elif request := host.preview(options.tool, params):
                print_json(json.dumps(request))
            else:
                say(f"{options.tool} makes no request.")
        except ToolError as error:
            return _report(error, options.tool, host)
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

    # The SDK reads its input in a thread that cannot be cancelled, so KeyboardInterrupt would wait for a
    # line.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _LOG.addHandler(_SayHandler())
    with _open_host(options, options.allow) as host:
        if not host.has_token:
            say(f"ghtools: {host.token_variable} is not set, so calls to GitHub will fail.")
        try:
            asyncio.run(serve(host))
        except* BrokenPipeError:
            # The SDK leaves its own writer unflushed, of which Python 3.13 would complain at exit.
            sys.unraisablehook = lambda _unraisable: None
            raise BrokenPipeError from None
    return 0


def _open_host(options: Namespace, allow: Iterable[str] = (), approve: Approver | None = None) -> Host:
    cap = getattr(options, "max_output", None)
    try:
        return Host(api_url=options.api_url, allow=allow, approve=approve, max_output_bytes=cap)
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


def _report(error: ToolError, tool: str, host: Host) -> int:
    lines = [
        ("kind", error.kind),
        ("code", error.code),
        ("message", error.message),
        *(("error", json.dumps(each, ensure_ascii=False)) for each in error.errors),
        ("wait", None if error.retry_after is None else f"{error.retry_after} s"),
        ("sso", error.sso_url),
        ("needs", error.permissions),
        ("hint", hint(error, tool, host.token_variable)),
    ]
    for label, text in lines:
        if text:
            say(f"{label + ':':9}{text}")
    return 1
