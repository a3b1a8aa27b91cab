"""Starts, calls and stops an MCP server behind the proxy, for both a certification and an audit."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from msgspec import Struct

from conformance.core.errors import ImplementationFault
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Json
from conformance.engine.session import MAX_REQUESTS
from conformance.providers.proxy import Proxy
from conformance.providers.traffic import DROP, WireRequest, WireResponder, WireResponse
from conformance.targets.framing import Decoder, decode_line
from conformance.targets.mcp.client import McpClient
from conformance.targets.mcp.launch import ServerLauncher, ServerProcess
from conformance.targets.mcp.redaction import Redactor
from conformance.targets.mcp.transports import transport_for
from conformance.targets.mcp.watch import TokenWatch
from conformance.targets.network import unroutable_attempts
from conformance.targets.process import Deadline, LineProcess

START_SECONDS = 30.0
"""The least time that a server gets to start, however short the limit for a call is."""
DISTRUSTS_THE_CA = "does not trust the proxy's CA"
BYPASSES_THE_PROXY = "bypasses the proxy"


class McpCall(Struct, frozen=True):
    requests: list[WireRequest]
    response: dict[str, Json] | ImplementationFault
    seconds: float = 0
    bypass: str = ""
    """If the proxy saw no request, this names any sign that the server tried to make one."""


class McpServer:
    """An MCP server behind the proxy. Its process is started on first use, and again after it has ended."""

    def __init__(
        self,
        launch: ServerLauncher,
        watch: TokenWatch,
        between_calls: WireResponder,
        timeout: float,
        *,
        decode: Decoder = decode_line,
        ports: Iterable[int] = (),
        marker: str = "",
    ) -> None:
        """`between_calls` answers the requests that the server makes outside any call, as when it starts."""
        self._connect = transport_for(launch.url.scheme)
        self.launch = launch
        self.watch = watch
        self.token: str | None = watch.canary.token
        """The token that the next process gets."""
        self.redactor = Redactor(launch.secrets(), watch.canary)
        self.proxy = Proxy(self._on_request, watch.aside)
        self._respond = self._between_calls = between_calls
        self._timeout = timeout
        self._decode = decode
        self._ports = tuple(ports)
        self._marker = marker
        self.started: ServerProcess | None = None
        self._client: McpClient | None = None

    @property
    def is_running(self) -> bool:
        return self._client is not None and self._client.transport.is_open

    @property
    def log(self) -> str:
        return self.started.process.log if self.started else ""

    def client(self) -> McpClient:
        """Returns the client, and starts a process if needed. Raises ImplementationFault if that fails."""
        if self._client is None or not self.is_running:
            self.stop()
            start = partial(
                LineProcess,
                on_output=self.watch.output,
                decode=lambda line: self.redactor.message(self._decode(line)),
                redact=self.redactor.log,
            )
            self.started = self.launch.start(start, self.proxy, self.token, self._ports, self._marker)
            transport = self._connect(self.started)
            self._client = McpClient(transport, Deadline(max(self._timeout, START_SECONDS)))
            self.started.process.unread()
        return self._client

    def call(self, name: str, params: str, respond: WireResponder, limit: float) -> McpCall:
        """Calls the tool that the server lists under `name`. The start of a process is not timed."""
        try:
            client = self.client()
        except ImplementationFault as fault:
            return McpCall([], fault)
        assert self.started
        handshakes, unroutable = self.proxy.unfinished_handshakes, self._unroutable_attempts()
        began = time.monotonic()
        response: dict[str, Json] | ImplementationFault
        with self.answering(respond, params) as requests:
            try:
                response = client.call(name, params, Deadline(limit))
            except ImplementationFault as fault:
                response = fault
        seconds, bypass = time.monotonic() - began, ""
        self.started.process.unread()  # What it logged just before it answered belongs to this call.
        if not requests and self.proxy.unfinished_handshakes > handshakes:
            bypass = DISTRUSTS_THE_CA
        elif not requests and self._unroutable_attempts() > unroutable:
            bypass = BYPASSES_THE_PROXY
        return McpCall(list(requests), response, seconds, bypass)

    @contextmanager
    def answering(self, respond: WireResponder, params: str) -> Iterator[list[WireRequest]]:
        """Lets `respond` answer the requests of one call, and collects them as they come."""
        requests: list[WireRequest] = []
        ours = self.redactor.ours = [params.encode(errors="replace")]

        def record(sent: WireRequest) -> WireResponse:
            if len(requests) > MAX_REQUESTS:
                return DROP
            requests.append(sent)
            response = respond(sent)
            ours.extend([response.body, repr(response.headers).encode()])
            return response

        self._respond = record
        try:
            yield requests
        finally:
            self._respond = self._between_calls

    @contextmanager
    def with_forged_certificates(self) -> Iterator[None]:
        """Restarts the server, and within the block offers it only certificates that it must refuse."""
        self.stop()
        self.proxy.forges_certificates = True
        try:
            yield
        finally:
            self.stop()
            self.proxy.forges_certificates = False

    def leaks(self) -> list[Finding]:
        """Returns the leaks of the token since the last call, including those into the server's files."""
        if self.started:
            self.watch.files(self.started.scratch)
        return self.watch.take()

    def stop(self) -> None:
        """Lets the process exit by itself, so that its buffered output is searched for the token too."""
        started, client, self.started, self._client = self.started, self._client, None, None
        if started:
            with started.cleanup:
                (client.transport if client else started.process).close()
                self.watch.files(started.scratch)

    def close(self) -> None:
        try:
            self.stop()
        finally:
            self.proxy.close()

    def _unroutable_attempts(self) -> int:
        started = self.started
        return unroutable_attempts(started.inner_pid) if started and self.launch.has_private_network else 0

    def _on_request(self, sent: WireRequest) -> WireResponse:
        sent = self.redactor.request(sent)
        self.watch.request(sent)
        return self._respond(sent)
