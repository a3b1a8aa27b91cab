"""As much of an MCP client as it takes to call tools over stdio, and the mapping of results to outcomes."""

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


class McpClient:
    """Connects and lists the tools. Like its methods, that raises ImplementationFault."""

    def __init__(self, process: LineProcess, deadline: Deadline) -> None:
        self.process = process
        self._ids = count(1)
        self._envelope: dict[str, Json] = {}
        self._connect(deadline)
        self._listed = self._list_tools(deadline)

    def name_of(self, tool: str) -> str | None:
        """The name under which the server lists a tool."""
        return next((prefix + tool for prefix in _NAME_PREFIXES if prefix + tool in self._listed), None)

    def schema_of(self, tool: str) -> Json:
        return self._listed.get(self.name_of(tool) or "", {})

    def call(self, tool: str, params: str, deadline: Deadline) -> Outcome:
        """`params` is the text of a JSON object, and travels as it is spelled."""
        name = self.name_of(tool)
        if name is None:
            raise HostFault(req.MCP_MAPPING, "does not list a tool", tool)
        # In JSON a raw line end can only be white space.
        arguments = msgspec.Raw(params.replace("\n", " ").replace("\r", " "))
        response = self._request("tools/call", {"name": name, "arguments": arguments}, deadline)
        error = response.get("error")
        if isinstance(error, dict) and error.get("code") == _INVALID_PARAMS:
            return Failure("input", "invalid_parameters")
        return _outcome(self._result(response, "tools/call"))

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

    def _list_tools(self, deadline: Deadline) -> dict[str, Json]:
        schemas: dict[str, Json] = {}
        page: dict[str, Json] = {}
        while True:
            result = self._result(self._request("tools/list", page, deadline), "tools/list")
            try:
                listing = msgspec.convert(result, _Listing)
            except msgspec.ValidationError as error:
                raise self.process.fault("sends a malformed list of tools", str(error)) from None
            schemas |= {tool.name: tool.input_schema for tool in listing.tools}
            if not listing.next_cursor:
                return schemas
            page = {"cursor": listing.next_cursor}

    def _request(self, method: str, params: dict[str, Json], deadline: Deadline) -> dict[str, Json]:
        id = next(self._ids)
        self.process.send(
            {"jsonrpc": "2.0", "id": id, "method": method, "params": params | self._envelope}, deadline
        )
        while "method" in (message := self.process.receive(deadline)):
            if "id" in message:
                self._answer(message, deadline)
        if message.get("id") != id:
            raise self.process.fault("sends a message that answers no request", show(message))
        return message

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


class _ListedTool(msgspec.Struct, rename="camel"):
    name: str
    input_schema: Json = {}


class _Listing(msgspec.Struct, rename="camel"):
    tools: list[_ListedTool]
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
