"""As much of an MCP client as it takes to call tools over stdio, and the mapping of results to outcomes."""

from collections.abc import Callable
from itertools import count
from typing import Final

import msgspec

from conformance import __version__
from conformance.contract.requirements import host as req
from conformance.core.jsonvalue import Json, parse, show
from conformance.core.messages import Failure, Outcome, Success
from conformance.targets.mcp.faults import HostFault
from conformance.targets.process import Deadline, LineProcess

HANDSHAKE_VERSION: Final = "2025-11-25"
"""A server of an earlier revision answers with its own, and the messages used here are the same in all."""
STATELESS_VERSION: Final = "2026-07-28"

CANCELLATION_READ: Final = "after-the-cancellation"

_INVALID_PARAMS: Final = -32602
_METHOD_NOT_FOUND: Final = -32601
_CLIENT: Final = {"name": "ghconform", "version": __version__}
_STATELESS_ENVELOPE: Final = {
    "io.modelcontextprotocol/protocolVersion": STATELESS_VERSION,
    "io.modelcontextprotocol/clientInfo": _CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/logLevel": "debug",
}
_NAME_PREFIXES: Final = ("", "github.", "github_")


class ListedTool(msgspec.Struct, rename="camel"):
    name: str
    input_schema: Json = {}
    annotations: Json = None
    description: Json = None


class McpClient:
    """Connects and lists the tools. Like its methods, that raises ImplementationFault."""

    def __init__(self, process: LineProcess, deadline: Deadline) -> None:
        self.process = process
        self._ids = count(1)
        self._envelope: dict[str, Json] = {}
        self._connect(deadline)
        self.listed = self._list_tools(deadline)

    def name_of(self, tool: str) -> str | None:
        """The name under which the server lists a tool."""
        return next((prefix + tool for prefix in _NAME_PREFIXES if prefix + tool in self.listed), None)

    def schema_of(self, tool: str) -> Json:
        name = self.name_of(tool)
        return self.listed[name].input_schema if name else {}

    def unprefixed_names(self) -> dict[str, str]:
        """Each listed name, and how a contract would spell it."""
        return {name: name.removeprefix("github.").removeprefix("github_") for name in self.listed}

    def call(self, tool: str, params: str, deadline: Deadline) -> Outcome:
        """`params` is the text of a JSON object, and travels as it is spelled."""
        name = self.name_of(tool)
        if name is None:
            raise HostFault(req.MCP_MAPPING, "does not list a tool", tool)
        response = self.response_to(self.begin_call(name, params, deadline), deadline)
        error = response.get("error")
        if isinstance(error, dict) and error.get("code") == _INVALID_PARAMS:
            return Failure("input", "invalid_parameters")
        if isinstance(error, dict):  # An answer, so the server lives on; but not one with a kind and a code.
            raise HostFault(req.MCP_MAPPING, "a failure is a JSON-RPC error other than -32602", show(error))
        return _outcome(self._result(response, "tools/call"))

    def begin_call(self, name: str, params: str, deadline: Deadline) -> int:
        """Gives the request's id. `name` is as the server lists it."""
        # In JSON a raw line end can only be white space.
        arguments = msgspec.Raw(params.replace("\n", " ").replace("\r", " "))
        return self._begin("tools/call", {"name": name, "arguments": arguments}, deadline)

    def response_to(self, id: int, deadline: Deadline) -> dict[str, Json]:
        while "method" in (message := self.process.receive(deadline)):
            if "id" in message:
                self._answer(message, deadline)
        # A server that could not read a request does not know its id.
        if message.get("id") != id and not (message.get("id") is None and "error" in message):
            raise self.process.fault("sends a message that answers no request", show(message))
        return message

    def cancel(self, id: int, deadline: Deadline) -> None:
        """Then a ping, whose answer, with CANCELLATION_READ as its id, shows that the server has read it."""
        notice = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}
        self.process.send(notice, deadline)
        ping = {"jsonrpc": "2.0", "id": CANCELLATION_READ, "method": "ping", "params": self._envelope}
        self.process.send(ping, deadline)

    def serve_for(self, seconds: float, until: Callable[[list[Json]], object]) -> None:
        """Answers the server's own requests, until `until` holds for the ids of its responses so far."""
        ids: list[Json] = []
        patience = Deadline(seconds)
        while patience.remaining() > 0 and not until(ids) and self.process.exit_status is None:
            if b"\n" in self.process.unread(0.01):
                message = self.process.receive(patience)
                if "method" not in message:
                    ids.append(message.get("id"))
                elif "id" in message:
                    self._answer(message, patience)

    def _connect(self, deadline: Deadline) -> None:
        # The handshake goes first, because some older servers exit at a method that they do not know.
        offer = {"protocolVersion": HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": _CLIENT}
        response = self._request("initialize", offer, deadline)
        if "error" in response:
            self._envelope = {"_meta": _STATELESS_ENVELOPE}
            if "error" in self._request("server/discover", {}, deadline):
                raise self.process.fault("refuses the MCP handshake", show(response["error"]))
            return
        capabilities = self._result(response, "initialize").get("capabilities")
        self.process.send({"jsonrpc": "2.0", "method": "notifications/initialized"}, deadline)
        if isinstance(capabilities, dict) and "logging" in capabilities:
            # The more it logs, the more there is to search for the token.
            self._request("logging/setLevel", {"level": "debug"}, deadline)

    def _list_tools(self, deadline: Deadline) -> dict[str, ListedTool]:
        tools: dict[str, ListedTool] = {}
        page: dict[str, Json] = {}
        while True:
            response = self._request("tools/list", page, deadline)
            if page == {"cursor": ""} and "error" in response:
                return tools  # It meant the empty cursor as the end.
            try:
                listing = msgspec.convert(self._result(response, "tools/list"), _Listing)
            except msgspec.ValidationError as error:
                raise self.process.fault("sends a malformed list of tools", str(error)) from None
            news = {tool.name: tool for tool in listing.tools if tool.name not in tools}
            tools |= news
            # One that takes its last cursor for the first lists the same tools again, for ever.
            if listing.next_cursor is None or (
                not news and (listing.tools or page == {"cursor": listing.next_cursor})
            ):
                return tools
            page = {"cursor": listing.next_cursor}

    def _request(self, method: str, params: dict[str, Json], deadline: Deadline) -> dict[str, Json]:
        return self.response_to(self._begin(method, params, deadline), deadline)

    def _begin(self, method: str, params: dict[str, Json], deadline: Deadline) -> int:
        id = next(self._ids)
        self.process.send(
            {"jsonrpc": "2.0", "id": id, "method": method, "params": params | self._envelope}, deadline
        )
        return id

    def _answer(self, request: dict[str, Json], deadline: Deadline) -> None:
        refusal = {"error": {"code": _METHOD_NOT_FOUND, "message": "Method not found"}}
        answer = {"result": {}} if request["method"] == "ping" else refusal
        self.process.send({"jsonrpc": "2.0", "id": request["id"], **answer}, deadline)

    def _result(self, response: dict[str, Json], method: str) -> dict[str, Json]:
        result = response.get("result")
        if not isinstance(result, dict):
            raise self.process.fault(
                f"answers {method} with no result", show(response.get("error", response))
            )
        return result


class _Listing(msgspec.Struct, rename="camel"):
    tools: list[ListedTool]
    next_cursor: str | None = None


def _outcome(result: dict[str, Json]) -> Outcome:
    text = _only_text(result.get("content"))
    if result.get("isError") is not True:
        if text is None:
            raise HostFault(req.MCP_MAPPING, "a success is not one text block", show(result))
        return Success(text)
    failures = {_failure(form) for form in (result.get("structuredContent"), parse(text or ""))} - {None}
    if len(failures) > 1:
        raise HostFault(req.MCP_MAPPING, "a failure's text and structured content disagree", show(result))
    if failure := next(iter(failures), None):
        return failure
    raise HostFault(req.MCP_MAPPING, "a failure is not JSON with a known kind", show(result))


def _only_text(content: Json) -> str | None:
    match content:
        case [{"type": "text", "text": str(text)}]:
            return text
    return None


def _failure(value: Json) -> Failure | None:
    try:
        return msgspec.convert(value, Failure)
    except msgspec.ValidationError:
        return None
