"""The host's exceptions: a wrong setup, a failed call, and a failed request within a call."""

from typing import Any

from reference_impl.guest.messages import Failure, Kind


class SetupError(ValueError):
    """The token, the API root, an `allow` pattern, the proxy or the CA is set up wrongly."""


class ToolError(Exception):
    """A call failed. `kind` says what to do about it, and `code` what happened."""

    def __init__(self, kind: Kind, code: str, message: str | None = None) -> None:
        super().__init__(kind, code, message)
        self.kind = kind
        self.code = code
        self.message = message
        self.errors: list[dict[str, str]] = []
        """The `errors` of GitHub's reply.

        Each has some of the keys `resource`, `field`, `value`, `code`, `type` and `message`.
        """
        self.retry_after: int | None = None
        """The seconds to wait before the next call."""
        self.sso_url: str | None = None
        """Where the token's owner can authorize it for an organization with single sign-on."""
        self.permissions: str | None = None
        """After a 403, the permissions or scopes that GitHub says the token needs."""
        self.may_have_happened = False
        """Whether a write may have been made in spite of the failure."""
        self.hint: str | None = None

    def __str__(self) -> str:
        summary = ": ".join(part for part in (self.kind, self.code, self.message) if part)
        return "\n".join([summary, *(f"{name}: {value}" for name, value in self.details().items())])

    def details(self) -> dict[str, Any]:
        """Returns whatever is known beyond the kind, the code and the message."""
        details = {
            "errors": self.errors or None,
            "retry_after": self.retry_after,
            "sso_url": self.sso_url,
            "permissions": self.permissions,
            "may_have_happened": self.may_have_happened or None,
            "hint": self.hint,
        }
        return {name: value for name, value in details.items() if value is not None}

    def outcome(self) -> Failure:
        return {"type": "failure", "kind": self.kind, "code": self.code, "message": self.message}


class RequestFailed(Exception):
    """The host refused or could not complete a request. The guest gets this as an `http_failure`."""

    def __init__(self, kind: Kind, reason: str, *, code: str | None = None, sent: bool = True) -> None:
        super().__init__(reason)
        self.kind = kind
        self.code = code
        self.sent = sent
