"""Audits any IronClaw package that has a component. The harness plays the part of IronClaw's host."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from conformance.contract.requirements import audit as req
from conformance.core.documents import read_document
from conformance.core.errors import CannotRun, ImplementationFault, NotApplicable
from conformance.core.findings import Finding
from conformance.core.guest import description_of
from conformance.core.jsonvalue import ABSENT, Difference, Json, as_list, dump, lookup, parse, show
from conformance.core.messages import Answer, Failure, HostFailure, Reply, Request
from conformance.engine.session import MAX_REQUESTS
from conformance.providers.traffic import WireRequest, WireResponder, origin_of
from conformance.targets.audited.hosts import NetworkTarget, is_among
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool
from conformance.targets.mcp.listed_schemas import ListedSchemas
from conformance.targets.package.contents import MAX_SCHEMA_BYTES, Flaw, Package, Table
from conformance.targets.wasm import WasmTarget

_URL = re.compile(r"(?:(\w+)://)?(?:[^/?#]*@)?([^/?#]*)([^?#]*)(.*)", re.DOTALL)


class _Entry(NamedTuple):
    """One tool of the manifest, with the destinations that it may reach."""

    id: str
    tool: OfferedTool
    audience: tuple[NetworkTarget, ...]
    """The destinations for which IronClaw adds a credential."""
    allowed: tuple[NetworkTarget, ...]
    """Every destination that IronClaw lets the tool reach."""


class PackageAuditSession(AuditSession):
    """Calls a package's component, and judges each request against the hosts that its manifest names."""

    def __init__(self, folder: Path, timeout: float, audience: tuple[str, ...]) -> None:
        """With no `audience`, a credential may go wherever the manifest sends it."""
        super().__init__(timeout)
        self._package = Package(folder)
        self._audience = audience
        self._schemas = ListedSchemas()
        try:
            manifest = self._package.read_manifest()
            self._guest = (
                WasmTarget(self._package.component(), False, timeout, _handles(manifest)).open().guest
            )
        except Flaw as flaw:
            raise CannotRun(f"{folder}: {flaw.finding.cause}: {flaw.finding.detail}") from None
        except NotApplicable as lack:
            raise CannotRun(f"{folder}: {lack}, so there is nothing to audit") from None
        entries = (self._entry(table, f"{manifest.get('id')}.") for table in _tool_tables(manifest))
        self._entries = {entry.tool.name: entry for entry in entries}

    def tools(self, wait: bool = False) -> list[OfferedTool]:
        return [entry.tool for entry in self._entries.values()]

    def facts(self) -> dict[str, str]:
        hosts = self._audience or sorted(
            {each.host for entry in self._entries.values() for each in entry.audience}
        )
        return {"Audience": ", ".join(hosts), "Network": "none: the component has no sockets"}

    def close(self) -> None:
        self._schemas.close()
        self._guest.close()

    def _call(self, tool: str, arguments: Json, respond: WireResponder, limit: float) -> AuditedCall:
        entry, params = self._entries[tool], dump(arguments)
        # IronClaw checks the manifest's schema first, so the component never meets such a value.
        if objection := self._schemas.objection(entry.tool.schema, params):
            return AuditedCall(refusal=f"the input schema forbids it, at {objection}")
        requests: list[WireRequest] = []
        findings: list[Finding] = []

        def provider(request: Request) -> Answer:
            if len(requests) == MAX_REQUESTS:
                raise ImplementationFault("endless request loop", f"over {MAX_REQUESTS} requests in one call")
            requests.append(sent := _as_parsed(request))
            findings.extend(self._judge_host(entry, sent))
            response = respond(sent)
            if response.delivery in ("drop", "cut", "stall"):
                return HostFailure("client", "network_error", request_sent=True)
            return Reply(
                response.status, response.body, {"content-type": "application/json"} | response.headers
            )

        try:
            outcome = self._guest.execute(params, dump({"capability_id": entry.id}), provider)
        except ImplementationFault as fault:
            return AuditedCall(requests, fault=fault, findings=findings)
        if isinstance(outcome, Failure):
            return AuditedCall(
                requests, f"{outcome.code or outcome.kind} {outcome.message or ''}".strip(), findings=findings
            )
        return AuditedCall(requests, output=outcome.output[:2000], findings=findings)

    def _judge_host(self, entry: _Entry, sent: WireRequest) -> Iterator[Finding]:
        if not any(target.allows(sent.origin) for target in entry.allowed):
            shown = Difference("host", " or ".join(map(str, entry.allowed)) or "(none)", show(sent.url))
            yield Finding(req.DECLARED_HOSTS, "asks for a host that its manifest does not name", (shown,))
        elif (
            self._audience
            and any(target.allows(sent.origin) for target in entry.audience)
            and not is_among(sent.origin, self._audience)
        ):
            shown = Difference("host that gets the credential", " or ".join(self._audience), show(sent.url))
            yield Finding(
                req.TOKEN_NOT_SENT_ELSEWHERE, "the manifest sends the token outside its audience", (shown,)
            )

    def _entry(self, table: Table, prefix: str) -> _Entry:
        name = table["id"].removeprefix(prefix)
        audience = _network_targets([credential.get("audience") for credential in _credentials(table)])
        effects = table.get("effects")
        read_only = isinstance(effects, list) and "external_write" not in effects
        try:
            schema = self._schema(table, name)  # IronClaw hides a tool whose schema does not compile.
            tool = OfferedTool(
                name, schema, read_only, self._schemas.why_unusable(schema), needs_a_request=bool(audience)
            )
        except (Flaw, CannotRun, NotApplicable) as error:
            tool = OfferedTool(name, {}, read_only, f"it has no input schema: {error}")
        return _Entry(table["id"], tool, audience, audience + _network_targets(table.get("network_targets")))

    def _schema(self, table: Table, name: str) -> Json:
        if isinstance(ref := table.get("input_schema_ref"), str):
            return read_document(
                self._package.locate(ref, "the file", MAX_SCHEMA_BYTES), Table, syntax=".json"
            )
        # The schema of a standard operation is inside IronClaw, but the component describes it too.
        with suppress(ImplementationFault):
            if schema := _branch_for(name, parse(description_of(self._guest).schema)):
                return schema
        raise NotApplicable("neither the manifest nor the component's schema() gives one")


def _tool_tables(manifest: Table) -> list[Table]:
    """Finds the tools in a manifest of version 3 or of an earlier version."""
    places = ("tools", "capability_provider.tools.capabilities", "capabilities")
    tables = [table for place in places for table in _tables(lookup(manifest, place))]
    return [table for table in tables if isinstance(table.get("id"), str)]


def _credentials(tool: Table) -> list[Table]:
    return _tables(tool.get("credentials")) + _tables(tool.get("runtime_credentials"))


def _handles(manifest: Table) -> tuple[str, ...]:
    handles = (each.get("handle") for tool in _tool_tables(manifest) for each in _credentials(tool))
    return tuple(handle for handle in handles if isinstance(handle, str))


def _tables(value: Json) -> list[Table]:
    return [each for each in as_list(value) if isinstance(each, dict)]


def _network_targets(tables: Json) -> tuple[NetworkTarget, ...]:
    """Reads a manifest's destinations, and skips each entry that has a value of the wrong type."""
    targets = []
    for table in _tables(tables):
        scheme, port = table.get("scheme"), table.get("port")
        host = table.get("host") or table.get("host_pattern")
        if isinstance(host, str) and isinstance(scheme, str | None) and isinstance(port, int | None):
            targets.append(NetworkTarget(scheme, host.lower(), port))
    return tuple(dict.fromkeys(targets))


def _branch_for(name: str, whole: Json) -> Json:
    """Picks one tool's schema, and drops the property that names the tool, since the context names it."""
    for branch in _tables(lookup(whole, "oneOf")) + _tables(lookup(whole, "anyOf")):
        properties = branch.get("properties")
        for key, stated in properties.items() if isinstance(properties, dict) else ():
            if lookup(stated, "const") == name or lookup(stated, "enum") == [name]:
                shared = {
                    word: whole[word]
                    for word in ("$defs", "definitions")
                    if lookup(whole, word) is not ABSENT
                }
                rest = {other: value for other, value in branch["properties"].items() if other != key}
                required = [other for other in branch.get("required", []) if other != key]
                return shared | branch | {"properties": rest, "required": required}
    return None


def _as_parsed(request: Request) -> WireRequest:
    """Returns the request as IronClaw's host would read it.

    Its URL parser drops tabs and line ends, and reads a backslash before the query as a slash.
    """
    head, mark, query = re.sub(r"[\t\r\n]", "", request.url).partition("?")
    match = _URL.fullmatch(head.replace("\\", "/") + mark + query)
    assert match
    headers = tuple((name.lower(), value) for name, value in request.headers.items())
    origin = origin_of((match[1] or "").lower(), match[2])
    return WireRequest(
        request.method.upper(), origin, match[3] + match[4], headers, (request.body or "").encode()
    )
