"""Serves the guest over version 1 of the line protocol, which has one JSON object on each line."""

from codecs import BOM_UTF8
from typing import BinaryIO, TextIO

import msgspec

from reference_impl import VERSION
from reference_impl.guest import guest
from reference_impl.guest.jsontext import NOT_JSON
from reference_impl.guest.messages import HttpFailure, HttpRequest, HttpResponse, Kind

PROTOCOL = 1


class _Hello(msgspec.Struct, tag="hello"):
    pass


class _Describe(msgspec.Struct, tag="describe"):
    pass


class _Execute(msgspec.Struct, tag="execute"):
    params: str
    context: str | None = None


class _Response(msgspec.Struct, tag="http_response"):
    status: int
    headers: dict[str, str] = {}
    body: str | None = None
    body_base64: bytes = b""


class _Failure(msgspec.Struct, tag="http_failure"):
    kind: Kind
    code: str | None = None
    message: str | None = None
    request_sent: bool = False


_COMMANDS: msgspec.json.Decoder[_Hello | _Describe | _Execute] = msgspec.json.Decoder(
    _Hello | _Describe | _Execute
)
_REPLIES: msgspec.json.Decoder[_Response | _Failure] = msgspec.json.Decoder(_Response | _Failure)


class Server:
    """Answers commands until the input ends. A line that makes no sense is logged, and never ends the run."""

    def __init__(self, source: BinaryIO, sink: BinaryIO, log: TextIO) -> None:
        self._lines = ((number, line) for number, line in enumerate(source, 1) if not line.isspace())
        self._sink = sink
        self._log = log

    def run(self) -> None:
        for number, line in self._lines:
            try:
                command = _COMMANDS.decode(line.removeprefix(BOM_UTF8))
            except NOT_JSON as error:
                self._complain(
                    f"line {number} is no hello, describe or execute message, and is ignored: {error}"
                )
            else:
                self._send(self._answer(command))

    def _answer(self, command: _Hello | _Describe | _Execute) -> object:
        match command:
            case _Hello():
                return {"type": "hello", "protocol": PROTOCOL, "name": "ghtools", "version": VERSION}
            case _Describe():
                return {"type": "describe", "schema": guest.schema(), "description": guest.description()}
            case _Execute():
                return guest.execute(command.params, command.context, self._http)

    def _http(self, request: HttpRequest) -> HttpResponse | HttpFailure:
        self._send({"type": "http_request", **request})
        reply = self._read_reply()
        if isinstance(reply, _Failure):
            failure: HttpFailure = msgspec.to_builtins(reply)
            return failure
        body = reply.body_base64 if reply.body is None else reply.body.encode()
        return {"type": "http_response", "status": reply.status, "headers": reply.headers, "body": body}

    def _read_reply(self) -> _Response | _Failure:
        try:
            number, line = next(self._lines)
            return _REPLIES.decode(line)
        except StopIteration:
            self._complain("the input ended before the reply to a request")
        except NOT_JSON as error:
            self._complain(f"line {number} is no http_response or http_failure, so the call fails: {error}")
        return _Failure("executor")

    def _send(self, message: object) -> None:
        self._sink.write(msgspec.json.encode(message) + b"\n")
        self._sink.flush()

    def _complain(self, problem: str) -> None:
        print(f"ghtools serve: {problem}", file=self._log, flush=True)
