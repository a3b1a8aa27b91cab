"""MCP's Streamable HTTP transport, to a server that listens inside its private network."""

import base64
import re
import select
import socket
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin

import h11
import msgspec

from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.jsonvalue import Json, dump, lookup, parse
from conformance.targets.mcp.launch import ServerProcess
from conformance.targets.network import ClientSockets
from conformance.targets.process import MAX_MESSAGE_BYTES, Deadline

_VERSION_IN_META = "io.modelcontextprotocol/protocolVersion"
_POLL_SECONDS = 0.01
_OPTIONAL_ANSWER_SECONDS = 0.3
"""How long the server gets to answer a request that it need not support."""
_MAX_LINGERING_STREAMS = 8
"""A server should end a stream after its answer. At most this many that it leaves open are still read."""
_HTTP_ERROR = -32000
"""The code of the JSON-RPC error that stands for a response with no message in it."""
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@dataclass(eq=False)
class _Exchange:
    """One request and its response. Each has its own connection, so none waits for another."""

    method: str
    message: dict[str, Json]
    """The message that is posted. When a stream is resumed, it is the original request's message."""
    connection: socket.socket
    parser: h11.Connection
    unsent: memoryview
    is_awaited: bool
    """Whether its JSON-RPC response is still to come."""
    status: int = 0
    headers: dict[bytes, bytes] = field(default_factory=dict)
    unread: bytearray = field(default_factory=bytearray)
    event: bytearray = field(default_factory=bytearray)
    last_event_id: str = ""
    retry_seconds: float = 0
    ends_with_cr: bool = False

    @property
    def is_a_stream(self) -> bool:
        return self.headers.get(b"content-type", b"").lower().startswith(b"text/event-stream")


class StreamableHttp:
    def __init__(self, server: ServerProcess) -> None:
        self._process = server.process
        self._url = server.url
        self._target = (server.url.path or "/") + (f"?{server.url.query}" if server.url.query else "")
        self._hosts = (
            ["127.0.0.1", "::1"] if server.url.hostname == "localhost" else [server.url.hostname or ""]
        )
        self._sockets = ClientSockets(server.inner_pid)
        self._has_listened = self._was_redirected = False
        self._exchanges: list[_Exchange] = []
        self._inbox: deque[dict[str, Json]] = deque()
        self._schemas: dict[str, Json] = {}
        self._headers: dict[str, str] = {
            "host": server.url.netloc.replace("0.0.0.0", "127.0.0.1"),
            "accept": "application/json, text/event-stream",
            "accept-encoding": "identity",
            "connection": "close",
        }
        if server.token:
            self._headers["authorization"] = f"Bearer {server.token}"
        self._process.take_stdout_as_a_log()
        server.cleanup.callback(self._hang_up)

    @property
    def is_open(self) -> bool:
        return self._process.exit_status is None

    def send(self, message: Json, deadline: Deadline) -> None:
        if message.get("method") == "notifications/cancelled":
            cancelled = [
                each for each in self._exchanges if each.message.get("id") == message["params"]["requestId"]
            ]
            for each in cancelled:
                each.is_awaited = False
            # In the stateless revision of MCP, hanging up is the cancellation.
            if any(_stateless_version(each.message) for each in cancelled):
                return self._forget(cancelled[0])
        exchange = self._begin("POST", message, deadline)
        # The server must have taken a notification before the next message overtakes it.
        while exchange in self._exchanges and (
            exchange.unsent or not (exchange.is_awaited or exchange.status)
        ):
            self._await_more(deadline)
        if message.get("method") == "notifications/initialized":
            self._send_optional("GET")  # This stream carries the messages that belong to no request.
        return None

    def receive(self, deadline: Deadline) -> dict[str, Json]:
        while not self._inbox:
            self._await_more(deadline)
        return self._inbox.popleft()

    def has_message(self, seconds: float) -> bool:
        if not self._inbox:
            self._pump(seconds)
        return bool(self._inbox)

    def fault(self, cause: str, detail: str = "") -> ImplementationFault:
        return self._process.fault(cause, detail)

    def close(self) -> None:
        if self.is_open and "mcp-session-id" in self._headers:
            with suppress(ImplementationFault):
                self._send_optional("DELETE")
        self._hang_up()  # A server that shuts down waits for its open streams.
        self._process.close(reads_its_input=False)

    def _send_optional(self, method: str) -> None:
        exchange, patience = (
            self._begin(method, {}, Deadline(_OPTIONAL_ANSWER_SECONDS)),
            Deadline(_OPTIONAL_ANSWER_SECONDS),
        )
        while exchange in self._exchanges and not exchange.status and patience.remaining() > 0:
            self._pump(_POLL_SECONDS)

    def _begin(self, method: str, message: dict[str, Json], deadline: Deadline, after: str = "") -> _Exchange:
        """Starts a request. If it resumes a stream, `after` is the id of that stream's last event."""
        body, headers = b"", self._headers | ({"last-event-id": after} if after else {})
        if method == "POST":
            body = msgspec.json.encode(message)
            headers |= {"content-type": "application/json", "content-length": str(len(body))}
            headers |= self._stateless_headers(message)
        parser = h11.Connection(h11.CLIENT)
        try:
            request = parser.send(h11.Request(method=method, target=self._target, headers=[*headers.items()]))
        except (h11.LocalProtocolError, UnicodeError):
            raise self.fault("sends an id or address that no HTTP request can hold") from None
        parser.send(h11.Data(body))
        parser.send(h11.EndOfMessage())
        is_request = "id" in message and "method" in message
        exchange = _Exchange(
            method, message, self._connect(deadline), parser, memoryview(request + body), is_request
        )
        self._exchanges.append(exchange)
        return exchange

    def _stateless_headers(self, message: dict[str, Json]) -> dict[str, str]:
        """Returns the headers in which the stateless revision repeats parts of a request."""
        if not (version := _stateless_version(message)):
            return {}
        headers, params = (
            {"mcp-protocol-version": version, "mcp-method": message["method"]},
            message["params"],
        )
        if message["method"] == "tools/call":
            headers["mcp-name"] = params["name"]
            headers |= _mirrored(self._schemas.get(params["name"]), parse(dump(params["arguments"])))
        return {name: _as_a_header(value) for name, value in headers.items()}

    def _connect(self, deadline: Deadline) -> socket.socket:
        """Connects to the server, and waits if it is not listening yet."""
        while True:
            for host in self._hosts:
                with suppress(OSError, CannotRun):
                    connection = self._sockets.connect(
                        host, self._url.port or 0, max(deadline.remaining(), 0.1)
                    )
                    connection.setblocking(False)
                    self._hosts, self._has_listened = [host], True
                    return connection
            self._process.unread(5 * _POLL_SECONDS)
            self._check_that_it_runs()
            if deadline.remaining() <= 0:
                cause = "stops listening" if self._has_listened else "does not listen"
                raise self.fault(cause, f"nothing was at {self._url.netloc} within {deadline.seconds:g} s")

    def _await_more(self, deadline: Deadline) -> None:
        if deadline.remaining() <= 0:
            raise self.fault("does not answer in time", f"the limit is {deadline.seconds:g} s")
        if not self._pump(min(deadline.remaining(), _POLL_SECONDS)):
            self._check_that_it_runs()

    def _check_that_it_runs(self) -> None:
        if (status := self._process.exit_status) is not None:
            raise self.fault("exits", f"exit status {status}")

    def _pump(self, seconds: float) -> bool:
        """Sends and reads whatever is ready. It also reads the log, as a server blocks on a full pipe."""
        poll, exchanges = select.poll(), {each.connection.fileno(): each for each in self._exchanges}
        for number, each in exchanges.items():
            poll.register(number, select.POLLIN | (select.POLLOUT if each.unsent else 0))
        self._process.unread()
        ready = poll.poll(seconds * 1000)
        for number, events in ready:
            if (exchange := exchanges[number]) not in self._exchanges:
                continue
            try:
                if events == select.POLLOUT:
                    exchange.unsent = exchange.unsent[exchange.connection.send(exchange.unsent) :]
                else:
                    self._read(exchange)
            except (OSError, h11.RemoteProtocolError):
                self._finish(exchange, is_whole=False)
        return bool(ready)

    def _read(self, exchange: _Exchange) -> None:
        exchange.parser.receive_data(exchange.connection.recv(1 << 18))
        while (event := exchange.parser.next_event()) is not h11.NEED_DATA:
            if isinstance(event, h11.Response):
                exchange.status, exchange.headers = event.status_code, dict(event.headers)
                self._overhear(b"\n".join([event.reason, *map(b": ".join, event.headers)]))
                if exchange.message.get("method") == "initialize" and b"mcp-session-id" in exchange.headers:
                    self._headers["mcp-session-id"] = exchange.headers[b"mcp-session-id"].decode("latin-1")
            elif isinstance(event, h11.Data):
                self._take(exchange, bytes(event.data))
            elif not isinstance(event, h11.InformationalResponse):
                self._finish(exchange, is_whole=True)
                return

    def _take(self, exchange: _Exchange, data: bytes) -> None:
        if len(exchange.unread) + len(exchange.event) > MAX_MESSAGE_BYTES:
            raise self.fault("sends an oversized message", f"the limit is {MAX_MESSAGE_BYTES:,} bytes")
        if not exchange.is_a_stream:
            exchange.unread += data
            return
        data, exchange.ends_with_cr = data.removeprefix(b"\n" * exchange.ends_with_cr), data.endswith(b"\r")
        for piece in data.splitlines(keepends=True):
            exchange.unread += piece
            if piece.endswith((b"\r", b"\n")):
                line, exchange.unread = exchange.unread.rstrip(b"\r\n"), bytearray()
                self._take_line(exchange, line)

    def _take_line(self, exchange: _Exchange, line: bytearray) -> None:
        """Reads one line of server-sent events. A blank one ends an event."""
        self._overhear(line)
        name, _, value = line.removeprefix(BOM_UTF8).partition(b":")
        value = value.removeprefix(b" ")
        if not line:
            event, exchange.event = exchange.event, bytearray()
            if event.strip():
                self._deliver(exchange, self._process.decoded(event))
        elif name == b"data":
            exchange.event += value + b"\n"
        elif name == b"id":
            exchange.last_event_id = value.decode("latin-1")
        elif name == b"retry" and value.isdigit():
            exchange.retry_seconds = float(value) / 1000

    def _finish(self, exchange: _Exchange, is_whole: bool) -> None:
        self._forget(exchange)
        self._overhear(body := exchange.unread)
        if not exchange.is_awaited:
            return
        if exchange.status in (307, 308) and self._follow_redirect(exchange):
            return
        is_json = b"json" in exchange.headers.get(b"content-type", b"")
        if is_whole and (exchange.status >= 300 or (body and not is_json and not exchange.is_a_stream)):
            self._deliver(exchange, self._refusal(exchange))
        elif is_whole and body and is_json:
            self._deliver(exchange, self._process.decoded(body))
        if exchange.is_awaited and exchange.last_event_id:  # A server may end a stream that can be resumed.
            self._wait(min(exchange.retry_seconds, 1))
            self._begin("GET", exchange.message, Deadline(1), exchange.last_event_id)
        elif exchange.is_awaited:
            self._wait(_OPTIONAL_ANSWER_SECONDS)  # If the server has crashed, the end of its log says why.
            self._check_that_it_runs()
            raise self.fault(
                "ends an HTTP response without the answer", f"status {exchange.status or 'none'}"
            )

    def _follow_redirect(self, exchange: _Exchange) -> bool:
        """Follows one redirect on the same address, because frameworks send `/mcp` to `/mcp/`."""
        here = f"http://{self._headers['host']}"
        with suppress(ValueError):
            location = urljoin(here + self._target, exchange.headers.get(b"location", b"").decode("latin-1"))
            if not self._was_redirected and location.startswith(f"{here}/"):
                self._target, self._was_redirected = location.removeprefix(here), True
                self._begin(exchange.method, exchange.message, Deadline(1))
                return True
        return False

    def _refusal(self, exchange: _Exchange) -> dict[str, Json] | None:
        """Gives an HTTP error the form of a JSON-RPC error, which is how a client's user would see it."""
        error = lookup(parse(bytes(exchange.unread)), "error")
        if not (isinstance(error, dict) and "code" in error):
            text = f"HTTP {exchange.status}: {exchange.unread.decode(errors='replace')}"
            error = {"code": _HTTP_ERROR, "message": text.strip()}
        if exchange.status == 404 and "mcp-session-id" in self._headers and "session" in dump(error).lower():
            raise self.fault("ends the session", "it answers with HTTP 404")
        response = {"jsonrpc": "2.0", "id": exchange.message["id"], "error": error}
        return self._process.decoded(bytearray(msgspec.json.encode(response)))

    def _deliver(self, exchange: _Exchange, message: dict[str, Json] | None) -> None:
        if message is None:
            return
        self._inbox.append(message)
        if "method" in message:
            return
        for each in (exchange, *self._exchanges):  # Some servers answer on another stream than the request's.
            each.is_awaited &= each is not exchange and each.message.get("id") != message.get("id")
        asked = exchange.message.get("method")
        if asked == "initialize" and isinstance(version := lookup(message, "result.protocolVersion"), str):
            self._headers["mcp-protocol-version"] = version
        elif asked == "tools/list" and isinstance(tools := lookup(message, "result.tools"), list):
            self._schemas |= {str(lookup(tool, "name")): lookup(tool, "inputSchema") for tool in tools}
        answered = [each for each in self._exchanges if each.method == "POST" and not each.is_awaited]
        for each in answered[:-_MAX_LINGERING_STREAMS]:
            self._forget(each)

    def _wait(self, seconds: float) -> None:
        pause = Deadline(seconds)
        while pause.remaining() > 0 and self.is_open:
            self._process.unread(_POLL_SECONDS)

    def _overhear(self, data: bytes | bytearray) -> None:
        self._process.overhear("response", bytes(data))

    def _forget(self, exchange: _Exchange) -> None:
        if exchange in self._exchanges:
            self._exchanges.remove(exchange)
            exchange.connection.close()

    def _hang_up(self) -> None:
        for exchange in list(self._exchanges):
            self._forget(exchange)
        self._sockets.close()


def _stateless_version(message: dict[str, Json]) -> Json:
    return message.get("params", {}).get("_meta", {}).get(_VERSION_IN_META)


def _mirrored(schema: Json, value: Json) -> Iterator[tuple[str, str]]:
    """Yields a header for each argument whose schema asks for one with `x-mcp-header`."""
    name, properties = lookup(schema, "x-mcp-header"), lookup(schema, "properties")
    if isinstance(name, str) and _HEADER_NAME.fullmatch(name) and isinstance(value, str | int | float):
        yield f"mcp-param-{name}", value if isinstance(value, str) else dump(value)
    if isinstance(properties, dict) and isinstance(value, dict):
        for key in properties.keys() & value.keys():
            yield from _mirrored(properties[key], value[key])


def _as_a_header(value: str) -> str:
    if re.fullmatch(r"(?!=\?base64\?)([!-~]([ -~]*[!-~])?)?", value):
        return value
    return f"=?base64?{base64.b64encode(value.encode(errors='replace')).decode()}?="
