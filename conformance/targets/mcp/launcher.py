"""Starts an MCP server behind a proxy of its own, with a canary for a token."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from conformance.core.errors import CannotRun
from conformance.engine.session import MAX_REQUESTS
from conformance.providers.proxy import Proxy
from conformance.providers.traffic import DROP, WireRequest, WireResponder, WireResponse
from conformance.targets.framing import Decoder, decode_line
from conformance.targets.mcp.client import McpClient
from conformance.targets.mcp.environment import host_environment
from conformance.targets.mcp.watch import TokenWatch
from conformance.targets.network import start_isolated, why_shared
from conformance.targets.process import Deadline, LineProcess

START_SECONDS = 30.0
"""The least time that a server gets to start, however short the limit for a call is."""


class Launcher:
    def __init__(
        self, argv: list[str], watch: TokenWatch, between_calls: WireResponder, decode: Decoder = decode_line
    ) -> None:
        self.argv = argv
        self.isolated = not why_shared()
        self.proxy = Proxy(self._on_request, watch.aside)
        self._watch = watch
        self._decode = decode
        self._listeners: dict[LineProcess, socket.socket] = {}
        self._respond = self._between_calls = between_calls

    def start(self, token: str | None, timeout: float) -> McpClient:
        """Raises ImplementationFault."""
        environment = host_environment(self.proxy.url, self.proxy.ca_file, token)
        start = partial(LineProcess, env=environment, on_output=self._watch.output, decode=self._decode)
        process = self._isolate(start) if self.isolated else start(self.argv)
        try:
            return McpClient(process, Deadline(max(timeout, START_SECONDS)))
        except BaseException:
            process.kill()
            raise

    @contextmanager
    def answering(self, respond: WireResponder) -> Iterator[list[WireRequest]]:
        """Gives the requests of one call, as they come."""
        requests: list[WireRequest] = []

        def record(sent: WireRequest) -> WireResponse:
            if len(requests) > MAX_REQUESTS:
                return DROP
            requests.append(sent)
            return respond(sent)

        self._respond = record
        try:
            yield requests
        finally:
            self._respond = self._between_calls

    def require_script(self, log: str) -> None:
        """A mistyped script is the user's slip, not the server's: its interpreter names it and exits."""
        for word in self.argv[1:2]:
            script = Path(word)
            if script.suffix and word[0] != "-" and script.name in log and not script.exists():
                raise CannotRun(f"cannot start {self.argv[0]!r}: there is no file {word!r} in {Path.cwd()}")

    def close(self) -> None:
        self.proxy.close()

    def _isolate(self, start: partial[LineProcess]) -> LineProcess:
        for gone in [process for process in self._listeners if process.exit_status is not None]:
            self.proxy.stop_listening(self._listeners.pop(gone))
        process, listener = start_isolated(start, self.argv, self.proxy.port)
        if listener is None:
            process.kill()
            raise CannotRun(f"cannot give the server a network of its own. {process.log}".strip())
        self._listeners[process] = listener
        self.proxy.listen_also(listener)
        return process

    def _on_request(self, sent: WireRequest) -> WireResponse:
        self._watch.request(sent)
        return self._respond(sent)
