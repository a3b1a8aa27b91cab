"""How a call fails, and the kind that follows from each code (contract section 5)."""

from reference_impl.guest.messages import Failure, Kind

INVALID_PARAMETERS = "invalid_parameters"
REQUEST_FAILED = "github_api_request_failed"
RAW_SHA = "Unsupported from_ref: use a branch or tag ref, not a raw commit SHA"
NOT_BRANCH_OR_TAG_REF = "Unsupported from_ref: only refs/heads/* and refs/tags/* are supported"
MISSING_SHA = "Source ref response missing object.sha"

# `operation-failed` is absent, because for that kind the guest passes on the code that the host gave.
CODE_OF_HOST_KIND: dict[Kind, str] = {
    "auth-required": "AuthRequired",
    "input": INVALID_PARAMETERS,
    "output-too-large": "github_api_body_limit",
    "executor": "github_api_executor_failed",
    "network-denied": "github_api_egress_denied",
    "client": REQUEST_FAILED,
}

KIND_OF_CODE: dict[str, Kind] = {
    "AuthRequired": "auth-required",
    "github_api_error_status_401": "auth-required",
    "missing_invocation_context": "input",
    "unsupported_github_capability": "input",
    "Invalid owner or repo name": "input",
    "Invalid repository name": "input",
    "Invalid org name": "input",
    "Invalid fork name": "input",
    RAW_SHA: "input",
    NOT_BRANCH_OR_TAG_REF: "input",
    MISSING_SHA: "input",
    "github_api_error_status_422_validation": "input",
    "github_api_body_limit": "output-too-large",
    "github_api_timeout": "executor",
    "github_api_executor_failed": "executor",
    "github_api_egress_denied": "network-denied",
    "github_api_redirect_denied": "network-denied",
    "github_api_error_status_403": "client",
    "github_api_error_status_429": "client",
}
INPUT_PREFIXES = ("invalid_", "Invalid path:", "Invalid labels:", "Invalid assignees:")


class CallFailed(Exception):
    """Ends a call with this code."""

    def __init__(self, code: str, message: str | None = None) -> None:
        self.code = code
        self.message = message

    def outcome(self) -> Failure:
        return {"type": "failure", "kind": kind_of(self.code), "code": self.code, "message": self.message}


def kind_of(code: str) -> Kind:
    if code.startswith(INPUT_PREFIXES):
        return "input"
    return KIND_OF_CODE.get(code, "operation-failed")
