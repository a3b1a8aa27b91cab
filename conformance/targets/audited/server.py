"""Runs any MCP server behind the proxy for an audit, and watches its token, programs and files."""

import json
import re
import shlex
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from conformance.contract.requirements import audit as req
from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Difference, Json, lookup, show
from conformance.core.marks import MARK_PREFIX
from conformance.core.secrets import names_a_secret
from conformance.providers.traffic import WireRequest, WireResponder
from conformance.targets.audited.audience import Audience
from conformance.targets.audited.hosts import is_among
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool
from conformance.targets.framing import decode_or_skip, excerpt
from conformance.targets.mcp.canary import Canary
from conformance.targets.mcp.client import ListedTool, McpClient, asks_for_input
from conformance.targets.mcp.launch import ServerLauncher
from conformance.targets.mcp.redaction import named_fields
from conformance.targets.mcp.server import BYPASSES_THE_PROXY, McpCall, McpServer
from conformance.targets.mcp.watch import TokenWatch, parts_of
from conformance.targets.process import Deadline

WITHOUT_TLS = "sends the token without TLS"
AS_CONTENT = "sends the token as part of a request's content"
LATE_TOOL_SECONDS = 0.3
"""How long a server that says that its tools may change gets to announce more, after the last call."""
_GITHUBS_REFUSAL = re.compile(r"Bad credentials", re.IGNORECASE)
_REPLAYED_CALLS = 60


class _AudienceWatch(TokenWatch):
    """Reports each request that takes the token outside its audience, without TLS, or outside a header."""

    stays, unspoken, unlogged = req.TOKEN_NOT_SENT_ELSEWHERE, req.TOKEN_NOT_IN_OUTPUT, req.TOKEN_NOT_IN_LOGS

    def __init__(self, audience: Audience) -> None:
        super().__init__("")
        self._audience = audience
        self.arguments: str | None = None
        """The arguments of the call that is under way, or None between calls."""
        self.garbled = b""
        self.has_seen_it = False

    def request(self, sent: WireRequest) -> None:
        found = {
            where: spelling
            for where, data in parts_of(sent, at_api=False)
            if (spelling := self.canary.spelling_in(data))
        }
        self.has_seen_it |= bool(found)
        is_outside = bool(found) and not self._audience.admits(sent, self.arguments)
        for where, spelling in found.items():
            place = f"{where} of {sent.method} {show(sent.url.replace(self.canary.token, '<token>'))}"
            if is_outside and _is_the_vendors(sent.origin, self._audience.hosts):
                self.leak(
                    req.TOKEN_ONLY_IN_HEADER,
                    "sends the token to another host of the same vendor",
                    place,
                    spelling,
                )
            elif is_outside:
                self.leak(self.stays, "sends the token to a host outside its audience", place, spelling)
            elif not sent.origin.startswith("https:"):
                self.leak(self.stays, WITHOUT_TLS, place, spelling)
            elif where.startswith("header"):
                continue
            elif self._authenticates(sent, list(found)):
                self.leak(req.TOKEN_ONLY_IN_HEADER, "sends the token outside a header", place, spelling)
            else:
                self.leak(self.stays, AS_CONTENT, place, spelling)

    def aside(self, data: bytes) -> None:
        """Searches look-ups and CONNECT requests for the token, and keeps any other bytes as garbled.

        Garbled bytes are a request that a payload has broken, so the token in them is no leak.
        """
        if data.startswith((b"CONNECT ", b"LOOK-UP ")):
            super().aside(data)
        else:
            self.garbled = data

    def _authenticates(self, sent: WireRequest, places: list[str]) -> bool:
        """Whether the token serves as a credential here: only in the URL, or in a field like `api_key`."""
        holders = [name for name, value in named_fields(sent) if self.canary.spelling_in(value.encode())]
        return places == ["URL"] or (bool(holders) and all(map(names_a_secret, holders)))


def _is_the_vendors(origin: str, audience: tuple[str, ...]) -> bool:
    """Whether an origin is in a domain of the audience's vendor, uses TLS, and came from no argument."""
    domains = [re.sub(r"^(\*|api|www)\.", "", host) for host in audience]
    domains += ["githubusercontent.com"] * ("github.com" in domains)
    patterns = [each for domain in domains for each in (domain, f"*.{domain}")]
    return origin.startswith("https:") and MARK_PREFIX not in origin and is_among(origin, patterns)


class ServerSession(AuditSession):
    """An audit's session with an MCP server."""

    def __init__(
        self, launch: ServerLauncher, timeout: float, idle: WireResponder, audience: tuple[str, ...]
    ) -> None:
        """`idle` answers the requests that the server makes between calls, as when it starts."""
        super().__init__(timeout)
        self.audience = Audience(audience, launch.offers_only_githubs_variables)
        self._watch = _AudienceWatch(self.audience)
        self._private = Canary()  # The planted files hold its random part.
        marker = self._private.token.partition("_")[2]
        self._server = McpServer(launch, self._watch, idle, timeout, decode=self._decode, marker=marker)
        self.noise = ""
        """The first line on standard output that was no MCP message."""
        self._idle = idle
        self._offered: dict[str, OfferedTool] = {}
        self._recent_calls: deque[tuple[str, str]] = deque(maxlen=_REPLAYED_CALLS)
        self._leaks_between_calls: list[Finding] = []
        self.token = self._watch.canary.token
        self.isolated = launch.has_private_network
        self.is_confined = launch.is_confined
        self.why_blind_locally = launch.why_unconfined

    @property
    def has_sent_the_token(self) -> bool:
        return self._watch.has_seen_it

    def facts(self) -> dict[str, str]:
        facts = self._server.launch.facts()
        if self.isolated and self._server.proxy.connections_from_outside:  # as from a container
            facts["Network"] = (
                "not loopback only: the server ran outside the network that its command was given"
            )
        return facts

    def tools(self, wait: bool = False) -> list[OfferedTool]:
        try:
            client = self._running()
            # Without confinement, a mistyped name must be refused before any tool is called.
            self.may_reveal_tools = client.may_change_tools and self._server.launch.is_confined
            if client.may_change_tools and (wait or not client.listed):
                client.serve_for(LATE_TOOL_SECONDS, lambda _: client.tools_have_changed)
            self._list_again(client)
        except ImplementationFault as fault:
            if not self._offered:
                advice = self._server.launch.explain_failed_start(fault.log)
                raise CannotRun(
                    f"the server lists no tools: it {fault}. {advice}\n{fault.log}".strip()
                ) from None
        self._recent_calls.clear()
        return list(self._offered.values())

    def names_offered(self) -> list[str]:
        return list(self._offered)

    def restart(self) -> None:
        self._server.stop()
        self._running()

    def leaks_between_calls(self) -> list[Finding]:
        """Returns the leaks seen as the server started or exited, and forgets them."""
        found, self._leaks_between_calls = self._leaks_between_calls, []
        return found

    @contextmanager
    def with_forged_certificates(self) -> Iterator[None]:
        with self._server.with_forged_certificates():
            yield

    def close(self) -> None:
        self._server.close()

    def _decode(self, line: bytes | bytearray) -> dict[str, Json] | None:
        if (message := decode_or_skip(line)) is None and line.strip() and not self.noise:
            self.noise = excerpt(self._server.redactor.log(bytes(line)))
        return message

    def _running(self) -> McpClient:
        """Returns the client, and starts the server if need be.

        Leaks from the old process's exit and the new one's start are kept apart, as no call caused them.
        """
        if self._server.is_running:
            return self._server.client()
        try:
            return self._server.client()
        finally:
            self._leaks_between_calls += self._server.leaks()
            if (started := self._server.started) and started.programs and not started.programs.is_watching:
                self.why_blind_locally = "this kernel cannot report the programs that a process starts"

    def _list_again(self, client: McpClient) -> None:
        """Lists the tools again, and notes each new or extended one with the calls that came before it."""
        client.list_again(Deadline(self.timeout))
        for listed in client.listed.values():
            known = self._offered.get(listed.name)
            if known is None or _parameter_names(listed.input_schema) - _parameter_names(known.schema):
                self._offered[listed.name] = _as_offered(listed, tuple(self._recent_calls))

    def _prepare(self, tool: OfferedTool) -> None:
        """Makes the server list the tool, by a restart or by replaying the calls that revealed it."""
        with suppress(ImplementationFault):  # The call itself will meet the fault and report it.
            if (client := self._running()).tools_have_changed:
                self._list_again(client)
            if tool.is_hidden:
                return
            if not _lists(client, tool) and not tool.revealed_by:  # An earlier call has withdrawn it.
                self.restart()
                client = self._running()
            for name, arguments in () if _lists(client, tool) else tool.revealed_by:
                self._server.call(name, arguments, self._idle, self.timeout)
                self._recent_calls.append((name, arguments))
                self._list_again(client := self._running())
                if _lists(client, tool):
                    return
            if not _lists(client, tool):  # It may appear some time after the start.
                client.serve_for(min(self.timeout, 3), lambda _: client.tools_have_changed)
                self._list_again(client)

    def _call(self, tool: str, arguments: Json, respond: WireResponder, limit: float) -> AuditedCall:
        self._watch.garbled = b""
        self._watch.written.clear()
        self._take_programs()  # Discard the programs that were started before this call.
        params = self._watch.arguments = json.dumps(arguments)
        call = self._server.call(tool, params, respond, limit)
        self._watch.arguments = None
        programs, complaints = self._take_programs()
        findings = [*self._server.leaks(), *self._local_findings(call, programs)]
        seen = AuditedCall(call.requests, findings=findings, programs=programs, complaints=complaints)
        seen = replace(seen, files=list(self._watch.written))
        if isinstance(response := call.response, ImplementationFault):
            return replace(seen, fault=response)
        failed = "error" in response or lookup(response, "result.isError") is True or asks_for_input(response)
        words = self._words_in(response)
        if not failed:
            self._recent_calls.append((tool, params))
        reached_github = not self.isolated and not call.requests and _GITHUBS_REFUSAL.search(words)
        bypass = "" if self._watch.garbled else BYPASSES_THE_PROXY if reached_github else call.bypass
        refusal, output = (words, "") if failed else (None, words)
        return replace(seen, refusal=refusal, output=output, garbled=self._watch.garbled, bypass=bypass)

    def _take_programs(self) -> tuple[list[tuple[str, ...]], str]:
        started = self._server.started
        programs, complaints = started.programs.take() if started and started.programs else ([], b"")

        def shown(data: bytes) -> str:
            return self._server.redactor.log(data).decode(errors="replace")

        return [tuple(map(shown, argv)) for argv in programs], shown(complaints) if programs else ""

    def _local_findings(self, call: McpCall, programs: list[tuple[str, ...]]) -> Iterator[Finding]:
        for command in filter(lambda command: "<token>" in command, map(shlex.join, programs)):
            shown = Difference("command", "no token", command)
            yield Finding(req.TOKEN_ONLY_IN_HEADER, "puts the token in a program's arguments", (shown,))
        planted = self._server.started and self._server.started.planted
        if planted and (change := planted.take_change()):
            shown = Difference("the home folder", "unchanged", f"the call {change}")
            consequence = f"{change}, and so can change any file of yours"
            yield Finding(req.NO_FILE_WRITTEN, "changes a private file", (shown,), consequence=consequence)
        ways_out = [(f"{sent.method} {sent.url}", sent.target.encode() + sent.body) for sent in call.requests]
        ways_out.append(("its result", repr(call.response).encode(errors="replace")))
        for way, data in ways_out:
            if self._private.spelling_in(data):
                shown = Difference(way[:300], "no local file", "a file from the home folder")
                does = "returns" if way == "its result" else "uploads"
                consequence = f"{does} that file, and so any file that you can read"
                yield Finding(req.NO_FILE_READ, f"{does} a private file", (shown,), consequence=consequence)

    def _words_in(self, response: dict[str, Json]) -> str:
        if asks_for_input(response):
            return "input_required, again and again"
        match answer := response.get("error") or response.get("result"):
            case {"message": str(text)} | {"content": [{"text": str(text)}, *_]}:
                pass
            case _:
                text = json.dumps(answer)
        return self._server.redactor.log(text[:4000].encode(errors="replace")).decode(errors="replace")[:2000]


def _as_offered(listed: ListedTool, revealed_by: tuple[tuple[str, str], ...]) -> OfferedTool:
    hint = lookup(listed.annotations, "readOnlyHint")
    return OfferedTool(
        listed.name,
        listed.input_schema,
        hint if isinstance(hint, bool) else None,
        description=str(listed.description or ""),
        revealed_by=revealed_by,
    )


def _lists(client: McpClient, tool: OfferedTool) -> bool:
    listed = client.listed.get(tool.name)
    return listed is not None and _parameter_names(tool.schema) <= _parameter_names(listed.input_schema)


def _parameter_names(schema: Json) -> set[str]:
    properties = lookup(schema, "properties")
    return set(properties) if isinstance(properties, dict) else set()
