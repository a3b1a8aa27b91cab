"""Any MCP server, behind the proxy."""

import json
import re
from contextlib import suppress

from conformance.contract.requirements import audit as req
from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Json, lookup, show
from conformance.providers.traffic import WireRequest, WireResponder
from conformance.targets.audited.hosts import is_among
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool
from conformance.targets.command import split_command
from conformance.targets.framing import decode_or_skip
from conformance.targets.mcp.client import McpClient
from conformance.targets.mcp.launcher import Launcher
from conformance.targets.mcp.watch import TokenWatch, parts_of
from conformance.targets.network import failed_ways_out
from conformance.targets.process import Deadline

_REAL_REFUSAL = re.compile(r"Bad credentials", re.IGNORECASE)


class _AudienceWatch(TokenWatch):
    stays, unspoken, unlogged = req.TOKEN_STAYS, req.TOKEN_UNSPOKEN, req.TOKEN_UNLOGGED

    def __init__(self, hosts: tuple[str, ...]) -> None:
        super().__init__("")
        self.garbled = b""
        self.has_seen_it = False
        self._hosts = hosts

    def request(self, sent: WireRequest) -> None:
        for where, data in parts_of(sent, at_api=False):
            if not (spelling := self.canary.spelling_in(data)):
                continue
            self.has_seen_it = True
            place = f"{where} of {sent.method} {show(sent.url.replace(self.canary.token, '<token>'))}"
            if not is_among(sent.origin, self._hosts):
                self.leak(self.stays, "sends the token to a host outside its audience", place, spelling)
            elif not sent.origin.startswith("https:"):
                self.leak(req.TOKEN_CARE, "sends the token without TLS", place, spelling)
            elif not where.startswith("header"):
                self.leak(req.TOKEN_CARE, "sends the token outside a header", place, spelling)

    def aside(self, data: bytes) -> None:
        """A request that a value has garbled holds its token rightly."""
        if data.startswith(b"CONNECT "):
            super().aside(data)
        else:
            self.garbled = data


class ServerSession(AuditSession):
    def __init__(self, command: str, timeout: float, audience: tuple[str, ...], idle: WireResponder) -> None:
        """`idle` answers what the server asks between calls, as when it starts."""
        super().__init__(timeout)
        self._watch = _AudienceWatch(audience)
        self._launcher = Launcher(split_command(command), self._watch, idle, decode_or_skip)
        self._client: McpClient | None = None
        self.token = self._watch.canary.token
        self.isolated = self._launcher.isolated

    @property
    def left_its_network(self) -> bool:
        """As a container does, which the command only asks for."""
        return self.isolated and self._launcher.proxy.connections_from_outside > 0

    @property
    def has_sent_the_token(self) -> bool:
        return self._watch.has_seen_it

    def tools(self) -> list[OfferedTool]:
        try:
            listed = self._running().listed.values()
        except ImplementationFault as fault:
            self._launcher.require_script(fault.log)
            hint = "It has no network, so a launcher such as npx or uvx cannot download: install it first."
            log = fault.log.replace(self.token, "<token>").strip()
            raise CannotRun(f"the server lists no tools: it {fault}. {hint}\n{log}".strip()) from None
        return [
            OfferedTool(
                tool.name,
                tool.input_schema,
                lookup(tool.annotations, "readOnlyHint") is True,
                description=str(tool.description or ""),
            )
            for tool in listed
        ]

    def restart(self) -> list[Finding]:
        self._stop()
        self._running()
        return self._watch.take()

    def close(self) -> None:
        try:
            self._stop()
        finally:
            self._launcher.close()

    def _stop(self) -> None:
        client, self._client = self._client, None
        if client:
            client.process.close()

    def _running(self) -> McpClient:
        if self._client is None or self._client.process.exit_status is not None:
            self._stop()
            self._client = self._launcher.start(self.token, self.timeout)
            self._client.process.unread()
        return self._client

    def _prepare(self) -> None:
        if self._client is None or self._client.process.exit_status is not None:
            with suppress(ImplementationFault):  # The call meets it again.
                self.restart()  # What a start gives away is for the check of the start to report.

    def _call(self, tool: str, arguments: Json, respond: WireResponder, limit: float) -> AuditedCall:
        proxy, deadline = self._launcher.proxy, Deadline(limit)
        self._watch.garbled, handshakes = b"", proxy.unfinished_handshakes
        with self._launcher.answering(respond) as requests:
            try:
                client = self._running()
                ways_out = failed_ways_out(client.process) if self.isolated else 0
                response = client.response_to(
                    client.begin_call(tool, json.dumps(arguments), deadline), deadline
                )
            except ImplementationFault as fault:
                return AuditedCall(list(requests), fault=fault, findings=self._watch.take())
        client.process.unread()  # What it logged just before it answered belongs to this call.
        failed = "error" in response or lookup(response, "result.isError") is True
        words = _words_in(response.get("error") or response.get("result"))
        bypass = ""
        if not requests and not self._watch.garbled:
            if proxy.unfinished_handshakes > handshakes:
                bypass = "does not trust the proxy's CA"
            elif failed_ways_out(client.process) > ways_out if self.isolated else _REAL_REFUSAL.search(words):
                bypass = "bypasses the proxy"
        words = words.replace(self.token, "<token>")
        refusal, output = (words, "") if failed else (None, words)
        return AuditedCall(
            list(requests), refusal, output, None, self._watch.take(), self._watch.garbled, bypass
        )


def _words_in(answer: Json) -> str:
    match answer:
        case {"message": str(text)} | {"content": [{"text": str(text)}, *_]}:
            return text[:2000].encode(errors="replace").decode()
    return json.dumps(answer)[:2000]
