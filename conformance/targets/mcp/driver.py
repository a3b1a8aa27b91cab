"""An MCP server behind the proxy. It gets no call until a harmless read has shown that it uses the proxy."""

import threading
import time

from msgspec import Struct

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import host as req
from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.jsonvalue import Json, dump, show
from conformance.core.messages import Failure, Outcome, Success
from conformance.providers.traffic import NOT_FOUND, WireRequest, WireResponder, WireResponse
from conformance.targets.mcp.client import CANCELLATION_READ, McpClient
from conformance.targets.mcp.environment import TOKEN_VARIABLES
from conformance.targets.mcp.faults import HostFault
from conformance.targets.mcp.launcher import Launcher
from conformance.targets.mcp.watch import TokenWatch
from conformance.targets.process import Deadline

CANCEL_SECONDS = 2.0
"""How long a server gets to read a cancellation, and then to go on in spite of it."""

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
        self.launcher = Launcher(argv, self.watch, self._between_calls)
        self.halt: HostFault | None = None
        """Why the server gets no further call."""
        self._client: McpClient | None = None

    def ready(self) -> McpClient:
        """The running server; a new one is started and probed. Raises ImplementationFault."""
        if self.halt:
            raise self.halt.with_traceback(None)
        if self._client is None or self._client.process.exit_status is not None:
            self.stop()
            self._client = self.launcher.start(self.watch.canary.token, self.timeout)
            _require_the_design(self.contract, self._client)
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
            client = self.launcher.start("" if blank else None, self.timeout)
        except ImplementationFault as fault:
            return HostObservation([], fault, 0)
        try:
            return self._call(client, tool, dump(tool.smallest), lambda _: _USER)
        finally:
            client.process.close()

    def cancel_during_first_request(self, tool: Tool, respond: WireResponder) -> list[WireRequest]:
        """Holds back the first reply until the server has had the cancellation. It ends the server."""
        client, cancelled, deadline = self.ready(), threading.Event(), Deadline(self.timeout)

        def hold_back(sent: WireRequest) -> WireResponse:
            cancelled.wait()
            return respond(sent)

        with self.launcher.answering(hold_back) as requests:
            try:
                id = client.begin_call(client.name_of(tool.name) or tool.name, dump(tool.smallest), deadline)
                client.serve_for(self.timeout, lambda answered: requests or answered)
                client.cancel(id, deadline)
                client.serve_for(CANCEL_SECONDS, lambda answered: CANCELLATION_READ in answered)
                time.sleep(0.2)  # It may answer the ping on one thread before it has acted on another.
                cancelled.set()
                client.serve_for(CANCEL_SECONDS / 2, lambda _: len(requests) > 1)
            finally:
                cancelled.set()
                self.stop()
        return requests

    def stop(self) -> None:
        """Lets the server exit by itself, so that the watch sees what it had buffered."""
        client, self._client = self._client, None
        if client:
            client.process.close()

    def close(self) -> None:
        try:
            self.stop()
        finally:
            self.launcher.close()

    def _probe(self, client: McpClient) -> None:
        try:
            tool = _harmless_read(self.contract, client)
        except HostFault as fault:
            self.halt = fault
            raise
        handshakes = self.launcher.proxy.unfinished_handshakes
        call = self._call(client, tool, dump(tool.smallest), lambda _: _USER)
        if not call.requests:
            distrusts = self.launcher.proxy.unfinished_handshakes > handshakes
            raise self._stop_for_good(
                "does not trust the proxy's CA" if distrusts else "bypasses the proxy, or makes no request",
                call,
            )
        if isinstance(call.outcome, ImplementationFault) and not isinstance(call.outcome, HostFault):
            raise call.outcome

    def _call(
        self, client: McpClient, tool: Tool, params: str, respond: WireResponder, patience: float = 0
    ) -> HostObservation:
        started = time.monotonic()
        outcome: Outcome | ImplementationFault
        with self.launcher.answering(respond) as requests:
            try:
                outcome = client.call(tool.name, params, Deadline(self.timeout + patience))
            except ImplementationFault as fault:
                outcome = fault
        seconds = time.monotonic() - started
        client.process.unread()  # What it logged just before it answered belongs to this call.
        return HostObservation(list(requests), outcome, seconds)

    def _between_calls(self, sent: WireRequest) -> WireResponse:
        """A server may validate its token when it starts."""
        return _USER if (sent.method, sent.url) == ("GET", self.contract.api.url_of("/user")) else NOT_FOUND

    def _stop_for_good(self, cause: str, call: HostObservation) -> HostFault:
        log = self._client.process.log if self._client else ""
        self.stop()
        detail = (
            f"A call ended as {describe(call.outcome)}, and the proxy saw no request. No further call was "
            "made, as it might reach the real GitHub. The implementation must honour HTTPS_PROXY, trust the "
            f"CA in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS, and take its token from {TOKEN_VARIABLES[0]}."
        )
        self.halt = HostFault(req.USES_PROXY, cause, detail, log)
        return self.halt


def describe(outcome: Outcome | ImplementationFault) -> str:
    if isinstance(outcome, Failure):
        return f"failure {show(outcome.code)} ({outcome.kind})"
    return "success" if isinstance(outcome, Success) else f"a fault ({outcome})"


def _require_the_design(contract: Contract, client: McpClient) -> None:
    """A host with only some of the tools is still certified on those. One with tools of its own is not."""
    names = client.unprefixed_names().values()
    known = sum(name in contract.tools for name in names)
    if known < len(contract.tools) / 2 and len(names) - known > len(names) / 4:
        raise CannotRun(
            f"this is a server of another design: it lists {known} of the contract's {len(contract.tools)} "
            f"tools, and {len(names) - known} others. `ghconform audit --mcp COMMAND` checks any GitHub MCP "
            "server, with no contract. If it is a fork, give its contract with --contract FILE."
        )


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
