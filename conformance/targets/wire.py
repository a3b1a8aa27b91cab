"""The messages of the line protocol, which are also the dicts of a Python guest."""

from base64 import b64encode
from typing import Final, TypeVar

import msgspec
from msgspec import Struct

from conformance.core.errors import ImplementationFault
from conformance.core.jsonvalue import Json
from conformance.core.messages import (
    KINDS,
    Answer,
    Description,
    Failure,
    HostFailure,
    Outcome,
    Request,
    Success,
)

Message = TypeVar("Message")

PROTOCOL: Final = 1
HELLO: Final = {"type": "hello", "protocol": PROTOCOL}


class Hello(Struct, frozen=True):
    protocol: int
    name: str = ""
    version: str = ""


def read_hello(message: Json) -> Hello:
    _expect(message, "hello")
    return _convert(message, Hello, "hello")


def read_description(message: Json) -> Description:
    _expect(message, "describe")
    description = _convert(message, Description, "description")
    _check_text("description", description.schema, description.description)
    return description


def read_request(message: Json) -> Request:
    request = _convert(message, Request, "request")
    headers = " ".join([*request.headers, *request.headers.values()])
    _check_text("request", request.method, request.url, request.body, headers)
    return request


def read_outcome(message: Json) -> Outcome:
    if _expect(message, "success", "failure") == "success":
        success = _convert(message, Success, "outcome")
        _check_text("outcome", success.output)
        return success
    kind = message.get("kind")
    if isinstance(kind, str) and kind not in KINDS:
        detail = f"{kind[:80]!a}; the kinds are {', '.join(KINDS)}"
        raise ImplementationFault("fails with an unknown error kind", detail)
    failure = _convert(message, Failure, "outcome")
    _check_text("outcome", failure.code, failure.message)
    return failure


def can_be_sent(params: str, context: str | None) -> bool:
    """Whether a call is free of lone surrogates, which UTF-8 cannot carry."""
    try:
        f"{params}{context}".encode()
    except UnicodeEncodeError:
        return False
    return True


def answer_as_dict(answer: Answer) -> dict[str, Json]:
    """Converts an answer into the dict that a Python guest gets, whose body is bytes."""
    if isinstance(answer, HostFailure):
        return {"type": "http_failure", **msgspec.structs.asdict(answer)}
    headers = dict(answer.headers)
    return {"type": "http_response", "status": answer.status, "headers": headers, "body": answer.body}


def answer_as_message(answer: Answer) -> dict[str, Json]:
    message = answer_as_dict(answer)
    if (body := message.pop("body", None)) is not None:
        try:
            message["body"] = body.decode()
        except UnicodeDecodeError:
            message["body_base64"] = b64encode(body).decode()
    return message


def _expect(message: Json, *types: str) -> str:
    if not isinstance(message, dict):
        raise ImplementationFault("gives a malformed outcome", f"a {type(message).__name__}, not a dict")
    found = message.get("type")
    if not isinstance(found, str) or found not in types:
        detail = f"expected the type {' or '.join(types)}, got {ascii(found)[:80]}"
        raise ImplementationFault("sends a message of the wrong type", detail)
    return found


def _convert(message: Json, kind_of_message: type[Message], name: str) -> Message:
    try:
        return msgspec.convert(message, kind_of_message)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise ImplementationFault(f"gives a malformed {name}", str(error)[:300]) from None


def _check_text(name: str, *texts: str | None) -> None:
    """Refuses a lone surrogate, which a Python string can hold but no transport or report can."""
    for text in texts:
        if text and not text.isascii():
            try:
                text.encode()
            except UnicodeEncodeError as error:
                detail = f"a lone surrogate in {text[max(error.start - 40, 0) : error.end][:80]!a}"
                raise ImplementationFault(f"gives a malformed {name}", detail) from None
