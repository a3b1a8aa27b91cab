"""The two versions of IronClaw's WIT world `sandboxed-tool`, which differ in how they report a failure."""

from abc import ABC, abstractmethod
from typing import Any

import msgspec

from conformance.core.errors import ImplementationFault, NotApplicable
from conformance.core.jsonvalue import dump, parse, show
from conformance.core.messages import (
    KINDS,
    Answer,
    Failure,
    HostFailure,
    Kind,
    Outcome,
    Reply,
    Request,
    Success,
)
from conformance.targets.wasm.values import U16, Enum, Value, WitResult, option
from conformance.targets.wire import can_be_sent

HOST = "near:agent/host"
TOOL = "near:agent/tool"

_KIND = f"enum {{{', '.join(KINDS)}}}"
_FAILURE_FIELDS = f"kind: {_KIND}, code: option<string>, message: option<string>"


class Abi(ABC):
    """One version of the interface between a component and its host."""

    version: str
    http_error_type: str
    response_type: str

    @property
    def host_functions(self) -> dict[str, str]:
        return {
            "http-request": "func(string, string, string, option<list<u8>>, option<u32>) -> "
            f"result<record {{status: u16, headers-json: string, body: list<u8>}}, {self.http_error_type}>",
            "log": "func(enum {trace, debug, info, warn, error}, string)",
            "now-millis": "func() -> u64",
            "workspace-read": "func(string) -> option<string>",
            "tool-invoke": "func(string, string) -> result<string, string>",
            "secret-exists": "func(string) -> bool",
        }

    @property
    def tool_functions(self) -> dict[str, str]:
        return {
            "execute": f"func(record {{params: string, context: option<string>}}) -> {self.response_type}",
            "schema": "func() -> string",
            "description": "func() -> string",
        }

    def answer(self, answer: Answer) -> Value:
        """Converts an answer into the value that `http-request` returns."""
        if isinstance(answer, Reply):
            fields: dict[str, Value] = {
                "status": U16(answer.status),
                "headers-json": dump(answer.headers),
                "body": answer.body,
            }
            return WitResult(True, fields)
        return WitResult(False, self.http_error(answer))

    @abstractmethod
    def http_error(self, failure: HostFailure) -> Value: ...

    @abstractmethod
    def outcome(self, response: Any) -> Outcome:
        """Reads what `execute` returned."""


class TypedFailureAbi(Abi):
    version = "0.4.1"
    http_error_type = f"record {{{_FAILURE_FIELDS}, request-sent: bool}}"
    response_type = f"variant {{success(string), failure(record {{{_FAILURE_FIELDS}}})}}"

    def http_error(self, failure: HostFailure) -> Value:
        return {
            "kind": Enum(failure.kind),
            "code": option(failure.code),
            "message": option(failure.message),
            "request-sent": failure.request_sent,
        }

    def outcome(self, response: Any) -> Outcome:
        case, payload = response
        return Success(payload) if case == "success" else Failure(**payload)


class TextFailureAbi(Abi):
    version = "0.3.0"
    http_error_type = "string"
    response_type = "record {output: option<string>, error: option<string>}"

    _HOST_ERRORS: dict[Kind, str] = {
        "auth-required": "credential_unavailable",
        "network-denied": "policy_denied",
        "client": "network_error",
        "output-too-large": "response_body_limit_exceeded",
    }
    _SNAKE_KINDS = {kind.replace("-", "_"): kind for kind in KINDS}

    def http_error(self, failure: HostFailure) -> Value:
        if failure.kind not in self._HOST_ERRORS:
            raise NotApplicable(f"ABI {self.version} cannot say a host failure of kind {failure.kind}")
        return self._HOST_ERRORS[failure.kind]

    def outcome(self, response: Any) -> Outcome:
        if response["error"] is not None:
            return self._failure(response["error"])
        if response["output"] is None:
            raise ImplementationFault("gives a malformed outcome", "it has neither `output` nor `error`")
        return Success(response["output"])

    def _failure(self, error: str) -> Failure:
        fields = parse(error)
        if not isinstance(fields, dict):  # The error is plain text, which has no kind.
            return Failure("operation-failed", code=error)
        kind = fields.get("kind")
        if not isinstance(kind, str) or kind not in self._SNAKE_KINDS:
            raise ImplementationFault("fails with an unknown error kind", show(kind))
        try:
            return msgspec.convert(fields | {"kind": self._SNAKE_KINDS[kind]}, Failure)
        except msgspec.ValidationError as mistake:
            raise ImplementationFault("gives a malformed outcome", str(mistake)) from None


ABIS: dict[str, Abi] = {abi.version: abi for abi in (TypedFailureAbi(), TextFailureAbi())}


def execute_argument(params: str, context: str | None) -> Value:
    if not can_be_sent(params, context):
        raise NotApplicable("a component's strings cannot hold a lone surrogate")
    return {"params": params, "context": option(context)}


def http_request(
    method: str, url: str, headers_json: str, body: bytes | None, timeout_ms: int | None
) -> Request:
    """Reads the arguments of `http-request`."""
    try:
        headers = msgspec.json.decode(headers_json, type=dict[str, str])
    except msgspec.DecodeError as error:
        raise ImplementationFault(
            "gives a malformed request", f"headers {show(headers_json)}: {error}"
        ) from None
    try:
        return Request(method, url, headers, None if body is None else body.decode(), timeout_ms)
    except UnicodeDecodeError as error:
        raise ImplementationFault(
            "gives a malformed request", f"the body is not UTF-8 at byte {error.start}"
        ) from None
