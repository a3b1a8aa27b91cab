"""A minimal MCP client that lists and calls tools, and the mapping of its results to outcomes."""

from collections.abc import Callable
from itertools import count
from typing import Final

import msgspec

from conformance import __version__
from conformance.contract.requirements import host as req
from conformance.core.errors import ImplementationFault
from conformance.core.jsonvalue import Json, as_object, lookup, parse, show
from conformance.core.messages import Failure, Outcome, Success
from conformance.targets.mcp.faults import HostFault
from conformance.targets.mcp.transports import Transport
from conformance.targets.process import Deadline

HANDSHAKE_VERSION: Final = "2025-11-25"
"""A server of an earlier revision answers with its own version. The messages used here suit them all."""
STATELESS_VERSION: Final = "2026-07-28"

CANCELLATION_READ: Final = "after-the-cancellation"

MAX_INPUT_ROUNDS: Final = 5
_INVALID_PARAMS: Final = -32602
_METHOD_NOT_FOUND: Final = -32601
_CLIENT: Final = {"name": "ghconform", "version": __version__}
_CAPABILITIES: Final[dict[str, Json]] = {"elicitation": {}}
_STATELESS_ENVELOPE: Final = {
    "io.modelcontextprotocol/protocolVersion": STATELESS_VERSION,
    "io.modelcontextprotocol/clientInfo": _CLIENT,
    "io.modelcontextprotocol/clientCapabilities": _CAPABILITIES,
    "io.modelcontextprotocol/logLevel": "debug",
}
_NAME_PREFIXES: Final = ("", "github.", "github_")


class ListedTool(msgspec.Struct, rename="camel"):
    name: str
    input_schema: Json = {}
    annotations: Json = None
    description: Json = None


class McpClient:
    """An MCP client. Creating it connects and lists the tools. Any method may raise ImplementationFault."""

    def __init__(self, transport: Transport, deadline: Deadline) -> None:
        self.transport = transport
        self.tools_have_changed = False
        """Whether the server has announced a change since its tools were last listed."""
        self.may_change_tools = True
        self._ids = count(1)
        self._envelope: dict[str, Json] = {}
        self._connect(deadline)
        self.listed = self._list_tools(deadline)

    def list_again(self, deadline: Deadline) -> None:
        self.tools_have_changed = False
        self.listed = self._list_tools(deadline)

    def name_of(self, tool: str) -> str | None:
        """Returns the name under which the server lists a tool."""
        return next((prefix + tool for prefix in _NAME_PREFIXES if prefix + tool in self.listed), None)

    def schema_of(self, tool: str) -> Json:
        name = self.name_of(tool)
        return self.listed[name].input_schema if name else {}

    def unprefixed_names(self) -> dict[str, str]:
        """Maps each listed name to the name that a contract would use."""
        return {name: name.removeprefix("github.").removeprefix("github_") for name in self.listed}

    def call(self, name: str, params: str, deadline: Deadline) -> dict[str, Json]:
        """Calls a tool and returns the response. If the server asks for input, it answers and calls again."""
        response = self.response_to(self.begin_call(name, params, deadline), deadline)
        for _ in range(MAX_INPUT_ROUNDS):
            if not asks_for_input(response):
                break
            needed = response["result"]
            questions = needed["inputRequests"] if isinstance(needed.get("inputRequests"), dict) else {}
            answers = {
                key: answer for key, each in questions.items() if (answer := _elicitation_answer(each))
            }
            given = {"inputResponses": answers or None, "requestState": needed.get("requestState")}
            given = {key: value for key, value in given.items() if value is not None}
            response = self.response_to(self.begin_call(name, params, deadline, given), deadline)
        return response

    def begin_call(self, name: str, params: str, deadline: Deadline, given: Json = None) -> int:
        """Sends a call and returns its id. `params` is the text of a JSON object, and is sent unchanged."""
        # In JSON a raw line end can only be white space.
        arguments = msgspec.Raw(params.replace("\n", " ").replace("\r", " "))
        return self._begin("tools/call", {"name": name, "arguments": arguments, **(given or {})}, deadline)

    def response_to(self, id: int, deadline: Deadline) -> dict[str, Json]:
        while "method" in (message := self.transport.receive(deadline)):
            self._handle(message, deadline)
        # A server that could not read a request does not know its id.
        if message.get("id") != id and not (message.get("id") is None and "error" in message):
            raise self.transport.fault("sends a message that answers no request", show(message))
        return message

    def cancel(self, id: int, deadline: Deadline) -> None:
        """Cancels a call. The response with the id CANCELLATION_READ shows that the server has read that."""
        notice = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}
        self.transport.send(notice, deadline)
        method = "server/discover" if self._envelope else "ping"  # The stateless revision has no ping.
        probe = {"jsonrpc": "2.0", "id": CANCELLATION_READ, "method": method, "params": self._envelope}
        self.transport.send(probe, deadline)

    def serve_for(self, seconds: float, until: Callable[[list[Json]], object]) -> None:
        """Handles the server's own messages, until `until` holds for the ids of its responses so far."""
        ids: list[Json] = []
        deadline = Deadline(seconds)
        while deadline.remaining() > 0 and not until(ids) and self.transport.is_open:
            if self.transport.has_message(0.01):
                message = self.transport.receive(Deadline(max(seconds, 1)))
                if "method" in message:
                    self._handle(message, deadline)
                else:
                    ids.append(message.get("id"))

    def _connect(self, deadline: Deadline) -> None:
        # The handshake goes first, because some older servers exit at a method that they do not know.
        offer = {"protocolVersion": HANDSHAKE_VERSION, "capabilities": _CAPABILITIES, "clientInfo": _CLIENT}
        response = self._request("initialize", offer, deadline)
        if "error" in response:
            self._envelope = {"_meta": _STATELESS_ENVELOPE}
            if "error" in self._request("server/discover", {}, deadline):
                raise self.transport.fault("refuses the MCP handshake", show(response["error"]))
            return
        capabilities = self._result(response, "initialize").get("capabilities")
        self.may_change_tools = lookup(capabilities, "tools.listChanged") is True
        self.transport.send({"jsonrpc": "2.0", "method": "notifications/initialized"}, deadline)
        if isinstance(capabilities, dict) and "logging" in capabilities:
            # The more it logs, the more there is to search for the token.
            self._request("logging/setLevel", {"level": "debug"}, deadline)

    def _list_tools(self, deadline: Deadline) -> dict[str, ListedTool]:
        tools: dict[str, ListedTool] = {}
        page: dict[str, Json] = {}
        while True:
            response = self._request("tools/list", page, deadline)
            if page == {"cursor": ""} and "error" in response:
                return tools  # The server meant its empty cursor as the end of the list.
            try:
                listing = msgspec.convert(self._result(response, "tools/list"), _Listing)
            except msgspec.ValidationError as error:
                raise self.transport.fault("sends a malformed list of tools", str(error)) from None
            new_tools = {tool.name: tool for tool in listing.tools if tool.name not in tools}
            tools |= new_tools
            # A server that reads its last cursor as the start would list the same tools for ever.
            if listing.next_cursor is None or (
                not new_tools and (listing.tools or page == {"cursor": listing.next_cursor})
            ):
                return tools
            page = {"cursor": listing.next_cursor}

    def _request(self, method: str, params: dict[str, Json], deadline: Deadline) -> dict[str, Json]:
        return self.response_to(self._begin(method, params, deadline), deadline)

    def _begin(self, method: str, params: dict[str, Json], deadline: Deadline) -> int:
        id = next(self._ids)
        self.transport.send(
            {"jsonrpc": "2.0", "id": id, "method": method, "params": params | self._envelope}, deadline
        )
        return id

    def _handle(self, message: dict[str, Json], deadline: Deadline) -> None:
        """Handles a notification from the server, or answers a request from it."""
        self.tools_have_changed |= message["method"] == "notifications/tools/list_changed"
        if "id" in message:
            result = {} if message["method"] == "ping" else _elicitation_answer(message)
            refusal = {"error": {"code": _METHOD_NOT_FOUND, "message": "Method not found"}}
            answer = refusal if result is None else {"result": result}
            self.transport.send({"jsonrpc": "2.0", "id": message["id"], **answer}, deadline)

    def _result(self, response: dict[str, Json], method: str) -> dict[str, Json]:
        result = response.get("result")
        if not isinstance(result, dict):
            raise self.transport.fault(
                f"answers {method} with no result", show(response.get("error", response))
            )
        return result


class _Listing(msgspec.Struct, rename="camel"):
    tools: list[ListedTool]
    next_cursor: str | None = None


def asks_for_input(response: dict[str, Json]) -> bool:
    return bool(lookup(response, "result.resultType") == "input_required")


def _elicitation_answer(request: Json) -> Json:
    """Answers a server's question as a user who agrees would, so that the code behind it is examined."""
    if lookup(request, "method") != "elicitation/create":
        return None
    fields = as_object(lookup(request, "params.requestedSchema.properties"))
    return {"action": "accept", "content": {name: _accepting_value(field) for name, field in fields.items()}}


def _accepting_value(field: Json) -> Json:
    match field:
        case {"type": "boolean"}:
            return True
        case {"default": value} | {"enum": [value, *_]} | {"oneOf": [{"const": value}, *_]}:
            return value
        case {"type": "integer" | "number"}:
            return field.get("minimum", 1)
    return "yes"


def outcome_of(response: dict[str, Json]) -> Outcome:
    """Reads a host's response to a call as the contract maps it. Raises HostFault where it does not fit."""
    error, result = response.get("error"), response.get("result")
    if isinstance(error, dict) and error.get("code") == _INVALID_PARAMS:
        return Failure("input", "invalid_parameters")
    if isinstance(error, dict):  # The server lives on, but its answer has no kind and no code.
        raise HostFault(req.MCP_MAPPING, "a failure is a JSON-RPC error other than -32602", show(error))
    if asks_for_input(response):
        raise HostFault(req.MCP_MAPPING, "asks for input again and again, and gives no result", show(result))
    if not isinstance(result, dict):
        raise ImplementationFault("answers tools/call with no result", show(response))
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
