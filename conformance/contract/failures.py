"""Works out the failure that a call must end in, after an error reply or a failure of the host."""

from collections.abc import Iterable
from functools import cache
from typing import Annotated

from msgspec import Meta, Struct

from conformance.contract.characters import WHITESPACE
from conformance.contract.requirements import guest as req
from conformance.core.cases import ExpectedError, ExpectedFailure
from conformance.core.documents import Text
from conformance.core.jsonvalue import lookup, parse
from conformance.core.messages import Answer, HostFailure, Kind, Reply

MAX_MESSAGE = 512
ANY_VALUE = "*"

HeaderName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9-]+$")]
Headers = dict[HeaderName, Annotated[str, Meta(pattern=r"^[ -~]+$")]]

_KIND_OF_CODE: dict[str, Kind] = {
    "AuthRequired": "auth-required",
    "github_api_error_status_401": "auth-required",
    "missing_invocation_context": "input",
    "unsupported_github_capability": "input",
    "github_api_error_status_422_validation": "input",
    "Source ref response missing object.sha": "input",
    "Invalid owner or repo name": "input",
    "Invalid repository name": "input",
    "Invalid org name": "input",
    "Invalid fork name": "input",
    "github_api_body_limit": "output-too-large",
    "github_api_timeout": "executor",
    "github_api_executor_failed": "executor",
    "github_api_egress_denied": "network-denied",
    "github_api_redirect_denied": "network-denied",
    "github_api_error_status_403": "client",
    "github_api_error_status_429": "client",
}
_INPUT_PREFIXES = (
    "invalid_",
    "Invalid path:",
    "Invalid labels:",
    "Invalid assignees:",
    "Unsupported from_ref:",
)

_CODE_OF_HOST_KIND: dict[Kind, str] = {
    "auth-required": "AuthRequired",
    "input": "invalid_parameters",
    "output-too-large": "github_api_body_limit",
    "executor": "github_api_executor_failed",
    "network-denied": "github_api_egress_denied",
    "client": "github_api_request_failed",
}


class FailureRule(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """If an answer meets all the conditions that are given, the call fails in the way that is given."""

    status: Annotated[int, Meta(ge=300, le=599)] | None = None
    headers: Headers = {}
    message: Text | None = None
    """A text that the `message` in GitHub's reply must contain."""
    host: Kind | None = None
    """The kind with which the host must have failed the request."""

    code: Text | None = None
    kind: Kind | None = None
    shows_message: bool | None = None

    def matches(self, answer: Answer) -> bool:
        if isinstance(answer, HostFailure):
            return self.host == answer.kind
        sent = {name.lower(): value for name, value in answer.headers.items()}
        return (
            self.host is None
            and self.status in (None, answer.status)
            and all(
                name.lower() in sent and value in (ANY_VALUE, sent[name.lower()])
                for name, value in self.headers.items()
            )
            and (self.message is None or self.message in _message_of(answer))
        )


_NO_RULE = FailureRule()


class CallFails(Exception):
    """The model raises this where the contract ends a call with a failure."""

    def __init__(
        self, error: ExpectedError, message: str | None = None, *, may_succeed: bool = False
    ) -> None:
        self.expected = ExpectedFailure((error,), message, may_succeed)


def kind_of(code: str) -> Kind:
    return "input" if code.startswith(_INPUT_PREFIXES) else _KIND_OF_CODE.get(code, "operation-failed")


def failure(requirement: str, code: str) -> ExpectedError:
    return ExpectedError(requirement, code, (kind_of(code),))


@cache
def rejection(requirement: str, code: str) -> ExpectedError:
    """The error for a bad input. Section 9 lets any such error have the kind `input`."""
    return ExpectedError(
        requirement, code, ("input",) if kind_of(code) == "input" else (kind_of(code), "input")
    )


def failure_from(answer: Answer, rules: Iterable[FailureRule]) -> CallFails:
    """Returns the failure that an answer causes.

    The first matching rule decides, and the built-in contract supplies whatever that rule leaves out.
    """
    rule = next((rule for rule in rules if rule.matches(answer)), _NO_RULE)
    message = None
    if isinstance(answer, HostFailure):
        code = _CODE_OF_HOST_KIND.get(answer.kind) or answer.code or "github_api_request_failed"
        usual = failure(req.HOST_FAILURES, code)
    else:
        usual = _status_error(answer)
        if answer.status == 401 if rule.shows_message is None else rule.shows_message:
            message = _message_of(answer).strip(WHITESPACE)[:MAX_MESSAGE] or None
    kinds = (rule.kind,) if rule.kind else usual.kinds
    return CallFails(ExpectedError(usual.requirement, rule.code or usual.code, kinds), message)


def _status_error(reply: Reply) -> ExpectedError:
    code = f"github_api_error_status_{reply.status}"
    if reply.status != 422:
        return failure(req.STATUS, code)
    message, errors = _message_of(reply), lookup(parse(reply.body), "errors")
    if message.isascii() and message.lower() == "validation failed" and isinstance(errors, list) and errors:
        code += "_validation"
    return failure(req.VALIDATION_422, code)


def _message_of(reply: Reply) -> str:
    message = lookup(parse(reply.body), "message")
    return message if isinstance(message, str) else ""
