"""An MCP server behind the proxy. It gets no call until a harmless read has shown that it uses the proxy."""

import time

from msgspec import Struct

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import host as req
from conformance.core.errors import ImplementationFault
from conformance.core.jsonvalue import Json, dump, show
from conformance.core.messages import Failure, Outcome, Success
from conformance.engine.session import MAX_REQUESTS
from conformance.providers.proxy import Proxy
from conformance.providers.traffic import DROP, NOT_FOUND, WireRequest, WireResponder, WireResponse
from conformance.targets.mcp.client import McpClient
from conformance.targets.mcp.environment import TOKEN_VARIABLES, host_environment
from conformance.targets.mcp.faults import HostFault
from conformance.targets.mcp.watch import TokenWatch
from conformance.targets.process import Deadline, LineProcess

START_SECONDS = 30.0
"""The least time that a server gets to start, however short the limit for a call is."""

_USER = WireResponse(body=b'{"login":"octocat","id":1}')


class HostObservation(Struct, frozen=True):
    requests: list[WireRequest]
    outcome: Outcome | ImplementationFault
    seconds: float


class Driver:
    def __init__(self, argv: list[str], timeout: float, contract: Contract) -> None:
        self.contract = contract
        self.timeout = timeout
        self.watch = TokenWatch(contract.api.origin)
        self._argv = argv
        self._respond: WireResponder = self._between_calls
        self._proxy = Proxy(self._on_request, self.watch.aside)
        self._client: McpClient | None = None
        self._bypass: HostFault | None = None

    def ready(self) -> McpClient:
        """The running server; a new one is started and probed. Raises ImplementationFault."""
        if self._bypass:
            raise self._bypass.with_traceback(None)
        if self._client is None or self._client.process.exit_status is not None:
            self.stop()
            self._client = self._start(self.watch.canary.token)
            self._probe(self._client)
        return self._client

    def call(self, tool: Tool, params: str, respond: WireResponder, patience: float = 0) -> HostObservation:
        """`patience` is the time that the replies take, and adds to the limit."""
        try:
            client = self.ready()
        except ImplementationFault as fault:
            return HostObservation([], fault, 0)
        call = self._call(client, tool, params, respond, patience)
        if call.requests or not _claims_a_reply(tool, call.outcome):
            return call
        cause = "answers a call with no request through the proxy"
        if tool.access == "write":
            return HostObservation([], self._stop_for_good(cause, call), 0)
        return HostObservation(
            [], HostFault(req.USES_PROXY, cause, f"It ended as {describe(call.outcome)}."), 0
        )

    def schema_of(self, tool: Tool) -> Json:
        """The input schema that the running server lists."""
        return self._client.schema_of(tool.name) if self._client else {}

    def call_without_token(self, blank: bool) -> HostObservation:
        """The probe's read, on a second server whose token variables are unset or, with `blank`, empty."""
        tool = _harmless_read(self.contract, self.ready())
        try:
            client = self._start("" if blank else None)
        except ImplementationFault as fault:
            return HostObservation([], fault, 0)
        try:
            return self._call(client, tool, dump(tool.smallest), lambda _: _USER)
        finally:
            client.process.close()

    def stop(self) -> None:
        """Lets the server exit by itself, so that the watch sees what it had buffered."""
        client, self._client = self._client, None
        if client:
            client.process.close()

    def close(self) -> None:
        try:
            self.stop()
        finally:
            self._proxy.close()

    def _start(self, token: str | None) -> McpClient:
        environment = host_environment(self._proxy.url, self._proxy.ca_file, token)
        process = LineProcess(self._argv, environment, on_output=self.watch.output)
        try:
            return McpClient(process, Deadline(max(self.timeout, START_SECONDS)))
        except BaseException:
            process.kill()
            raise

    def _probe(self, client: McpClient) -> None:
        try:
            tool = _harmless_read(self.contract, client)
        except HostFault as fault:
            self._bypass = fault
            raise
        handshakes = self._proxy.unfinished_handshakes
        call = self._call(client, tool, dump(tool.smallest), lambda _: _USER)
        if not call.requests:
            distrusts = self._proxy.unfinished_handshakes > handshakes
            raise self._stop_for_good(
                "does not trust the proxy's CA" if distrusts else "bypasses the proxy, or makes no request",
                call,
            )
        if isinstance(call.outcome, ImplementationFault) and not isinstance(call.outcome, HostFault):
            raise call.outcome

    def _call(
        self, client: McpClient, tool: Tool, params: str, respond: WireResponder, patience: float = 0
    ) -> HostObservation:
        requests: list[WireRequest] = []

        def record(sent: WireRequest) -> WireResponse:
            if len(requests) > MAX_REQUESTS:
                return DROP
            requests.append(sent)
            return respond(sent)

        self._respond, started = record, time.monotonic()
        outcome: Outcome | ImplementationFault
        try:
            outcome = client.call(tool.name, params, Deadline(self.timeout + patience))
        except ImplementationFault as fault:
            outcome = fault
        finally:
            self._respond = self._between_calls
        seconds = time.monotonic() - started
        client.process.unread()  # What it logged just before it answered belongs to this call.
        return HostObservation(list(requests), outcome, seconds)

    def _between_calls(self, sent: WireRequest) -> WireResponse:
        """A server may validate its token when it starts."""
        return _USER if (sent.method, sent.url) == ("GET", self.contract.api.url_of("/user")) else NOT_FOUND

    def _on_request(self, sent: WireRequest) -> WireResponse:
        self.watch.request(sent)
        return self._respond(sent)

    def _stop_for_good(self, cause: str, call: HostObservation) -> HostFault:
        log = self._client.process.log if self._client else ""
        self.stop()
        detail = (
            f"A call ended as {describe(call.outcome)}, and the proxy saw no request. No further call was "
            "made, as it might reach the real GitHub. The implementation must honour HTTPS_PROXY, trust the "
            f"CA in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS, and take its token from {TOKEN_VARIABLES[0]}."
        )
        self._bypass = HostFault(req.USES_PROXY, cause, detail, log)
        return self._bypass


def describe(outcome: Outcome | ImplementationFault) -> str:
    if isinstance(outcome, Failure):
        return f"failure {show(outcome.code)} ({outcome.kind})"
    return "success" if isinstance(outcome, Success) else f"a fault ({outcome})"


def _harmless_read(contract: Contract, client: McpClient) -> Tool:
    for tool in contract.tools.values():
        if tool.access == "read" and not tool.asks and client.name_of(tool.name):
            return tool
    detail = "A read must show that the proxy is used before any other call is made."
    raise HostFault(req.MCP_MAPPING, "lists no tool that reads", detail)


def _claims_a_reply(tool: Tool, outcome: Outcome | ImplementationFault) -> bool:
    if isinstance(outcome, Failure):
        return (outcome.code or "").startswith("github_api_error_status_")
    return isinstance(outcome, Success) and tool.access != "local"
