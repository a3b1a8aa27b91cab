"""Calls the contract's tools on a host, once a harmless read has shown that the host uses the proxy."""

import threading
import time
from urllib.parse import urlsplit

from msgspec import Struct

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import host as req
from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.findings import Gap
from conformance.core.jsonvalue import Json, dump, lookup, show
from conformance.core.messages import Failure, Outcome, Success
from conformance.providers.traffic import NOT_FOUND, WireRequest, WireResponder, WireResponse
from conformance.targets.mcp.client import CANCELLATION_READ, McpClient, outcome_of
from conformance.targets.mcp.faults import HostFault
from conformance.targets.mcp.launch import ServerLauncher
from conformance.targets.mcp.server import DISTRUSTS_THE_CA, McpCall, McpServer
from conformance.targets.mcp.watch import TokenWatch
from conformance.targets.process import Deadline

CANCEL_SECONDS = 2.0
"""How long a server gets to read a cancellation. It is then watched for half as long again."""

_USER = WireResponse(body=b'{"login":"octocat","id":1}')


class HostObservation(Struct, frozen=True):
    """What a host did in one call: the requests that the proxy saw, the outcome, and the time taken."""

    requests: list[WireRequest]
    outcome: Outcome | ImplementationFault
    seconds: float
    distrusts_the_ca: bool = False


class Driver:
    """Makes calls to a host, and stops for good if the host may be bypassing the proxy."""

    def __init__(self, launch: ServerLauncher, timeout: float, contract: Contract) -> None:
        self.contract = contract
        self.timeout = timeout
        self.watch = TokenWatch(contract.api.origin)
        ports = filter(None, [urlsplit(contract.api.root).port])
        self.server = McpServer(launch, self.watch, self._between_calls, timeout, ports=ports)
        self.halt: HostFault | None = None
        """The fault, if any, because of which the server gets no further call."""
        self.gaps: list[Gap] = []
        """The tools and params that the server lists beyond the contract, until a check reports them."""

    def ready(self) -> McpClient:
        """Returns the running server's client, after a new process has shown that it uses the proxy."""
        if self.halt:
            raise self.halt.with_traceback(None)
        was_running = self.server.is_running
        client = self.server.client()
        if not was_running:
            _require_contract_tools(self.contract, client)
            self._probe(client)
        return client

    def call(self, tool: Tool, params: str, respond: WireResponder, patience: float = 0) -> HostObservation:
        """Calls a tool.

        `patience` is the time that the replies are delayed, and is added to the time limit.
        """
        try:
            self.ready()
        except ImplementationFault as fault:
            return HostObservation([], fault, 0)
        call = self._call(tool, params, respond, patience)
        if call.requests or not _claims_a_reply(tool, call.outcome):
            return call
        cause = "answers a call with no request through the proxy"
        if tool.access == "write":
            return HostObservation([], self._stop_for_good(cause, call), 0)
        return HostObservation(
            [], HostFault(req.USES_PROXY, cause, f"It ended as {describe(call.outcome)}."), 0
        )

    def note_undeclared(self, client: McpClient) -> None:
        reason = "the contract lacks it; --contract FILE adds it"
        for listed, plain in client.unprefixed_names().items():
            if (tool := self.contract.tools.get(listed) or self.contract.tools.get(plain)) is None:
                self.gaps.append(Gap(plain, reason))
            elif isinstance(params := lookup(client.listed[listed].input_schema, "properties"), dict):
                extra = (name for name in params if name not in tool.fields and name not in tool.aliases)
                self.gaps += [Gap(f"{tool.name}/{name}", reason) for name in extra]

    def schema_of(self, tool: Tool) -> Json:
        """Returns the input schema that the running server lists for a tool."""
        return self.server.client().schema_of(tool.name) if self.server.is_running else {}

    def call_without_token(self, blank: bool) -> HostObservation:
        """Makes a read on a process whose token variables are unset or, with `blank`, empty."""
        tool = _harmless_read(self.contract, self.ready())
        self.server.stop()
        self.server.token = "" if blank else None
        try:
            return self._call(tool, dump(tool.smallest), lambda _: _USER)
        finally:
            self.server.stop()
            self.server.token = self.watch.canary.token

    def call_with_forged_certificate(self) -> HostObservation:
        tool = _harmless_read(self.contract, self.ready())
        with self.server.with_forged_certificates():
            return self._call(tool, dump(tool.smallest), lambda _: _USER)

    def cancel_during_first_request(self, tool: Tool, respond: WireResponder) -> list[WireRequest]:
        """Cancels a call while its first reply is held back, stops the server, and returns its requests."""
        client, cancelled, deadline = self.ready(), threading.Event(), Deadline(self.timeout)

        def hold_back(sent: WireRequest) -> WireResponse:
            cancelled.wait()
            return respond(sent)

        with self.server.answering(hold_back, params := dump(tool.smallest)) as requests:
            try:
                id = client.begin_call(client.name_of(tool.name) or tool.name, params, deadline)
                client.serve_for(self.timeout, lambda answered: requests or answered)
                client.cancel(id, deadline)
                client.serve_for(CANCEL_SECONDS, lambda answered: CANCELLATION_READ in answered)
                time.sleep(0.2)  # The server may answer on one thread before it has acted on another.
                cancelled.set()
                client.serve_for(CANCEL_SECONDS / 2, lambda _: len(requests) > 1)
            finally:
                cancelled.set()
                self.server.stop()
        return requests

    def _probe(self, client: McpClient) -> None:
        try:
            tool = _harmless_read(self.contract, client)
        except HostFault as fault:
            self.halt = fault
            raise
        call = self._call(tool, dump(tool.smallest), lambda _: _USER)
        if not call.requests:
            cause = DISTRUSTS_THE_CA if call.distrusts_the_ca else "bypasses the proxy, or makes no request"
            raise self._stop_for_good(cause, call)
        if isinstance(call.outcome, ImplementationFault) and not isinstance(call.outcome, HostFault):
            raise call.outcome

    def _call(self, tool: Tool, params: str, respond: WireResponder, patience: float = 0) -> HostObservation:
        call = McpCall([], {})
        outcome: Outcome | ImplementationFault
        try:
            if (name := self.server.client().name_of(tool.name)) is None:
                raise HostFault(req.MCP_MAPPING, "does not list a tool", tool.name)
            call = self.server.call(name, params, respond, self.timeout + patience)
            response = call.response
            if self.server.is_running and (client := self.server.client()).tools_have_changed:
                client.list_again(Deadline(self.timeout))
                self.note_undeclared(client)
            outcome = response if isinstance(response, ImplementationFault) else outcome_of(response)
        except ImplementationFault as fault:
            outcome = fault
        return HostObservation(call.requests, outcome, call.seconds, call.bypass == DISTRUSTS_THE_CA)

    def _between_calls(self, sent: WireRequest) -> WireResponse:
        """Answers a request outside any call, such as the one with which a server validates its token."""
        return _USER if (sent.method, sent.url) == ("GET", self.contract.api.url_of("/user")) else NOT_FOUND

    def _stop_for_good(self, cause: str, call: HostObservation) -> HostFault:
        log, launch = self.server.log, self.server.launch
        self.server.stop()
        way = "reach its API by name or through HTTPS_PROXY" if launch.is_confined else "honour HTTPS_PROXY"
        variable = next(iter(launch.token_variables), "its settings")
        detail = (
            f"A call ended as {describe(call.outcome)}, and the proxy saw no request, so no further call was "
            f"made. The implementation must {way}, trust the CA in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS, and "
            f"take its token from {variable} (--token-env names another variable)."
        )
        self.halt = HostFault(req.USES_PROXY, cause, detail, log)
        return self.halt


def describe(outcome: Outcome | ImplementationFault) -> str:
    if isinstance(outcome, Failure):
        return f"failure {show(outcome.code)} ({outcome.kind})"
    return "success" if isinstance(outcome, Success) else f"a fault ({outcome})"


def _require_contract_tools(contract: Contract, client: McpClient) -> None:
    """Raises if the server's tools are mostly not the contract's. One that merely lacks some is fine."""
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
    """Whether this outcome is possible only after a reply from GitHub."""
    if isinstance(outcome, Failure):
        return (outcome.code or "").startswith("github_api_error_status_")
    return isinstance(outcome, Success) and tool.access != "local"
