"""Contract section 5: the kind that follows from a code."""

from conformance.contract.requirements import guest as req
from conformance.core.cases import ExpectedError
from conformance.core.messages import HostFailure, Kind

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


def kind_of(code: str) -> Kind:
    return "input" if code.startswith(_INPUT_PREFIXES) else _KIND_OF_CODE.get(code, "operation-failed")


def failure(requirement: str, code: str) -> ExpectedError:
    return ExpectedError(requirement, code, (kind_of(code),))


def rejection(requirement: str, code: str) -> ExpectedError:
    """A fault of the input. Section 9 lets any of these have the kind `input`."""
    return ExpectedError(
        requirement, code, ("input",) if kind_of(code) == "input" else (kind_of(code), "input")
    )


def host_failure(answer: HostFailure) -> ExpectedError:
    code = _CODE_OF_HOST_KIND.get(answer.kind) or answer.code or "github_api_request_failed"
    return failure(req.HOST_FAILURES, code)
