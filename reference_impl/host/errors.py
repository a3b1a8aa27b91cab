"""What can go wrong, by whose fault it is."""

from typing import Any

from reference_impl.guest.messages import Failure, Kind


class SetupError(ValueError):
    """The token, the API root, a grant, the proxy or the CA is set up wrongly. No call can mend that."""


class ToolError(Exception):
    """A call failed. `kind` says what to do about it, and `code` what happened."""

    def __init__(self, kind: Kind, code: str, message: str | None = None) -> None:
        super().__init__(kind, code, message)
        self.kind = kind
        self.code = code
        self.message = message
        self.errors: list[dict[str, str]] = []
        """GitHub's own, each with some of `resource`, `field`, `value`, `code`, `type` and `message`."""
        self.retry_after: int | None = None
        """Seconds to wait."""
        self.sso_url: str | None = None
        """Where the token's owner can authorize it for an organization with single sign-on."""
        self.permissions: str | None = None
        """What GitHub would accept of a token, after a 403."""
        self.may_have_happened = False
        """Whether a write may have been made in spite of the failure."""
        self.hint: str | None = None

    def __str__(self) -> str:
        summary = ": ".join(part for part in (self.kind, self.code, self.message) if part)
        return "\n".join([summary, *(f"{name}: {value}" for name, value in self.details().items())])

    def details(self) -> dict[str, Any]:
        """What is known beyond the kind, the code and the message."""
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
    """The host ends one of the guest's requests. The guest hears of it as a failed request."""

    def __init__(self, kind: Kind, reason: str, *, code: str | None = None, sent: bool = True) -> None:
        super().__init__(reason)
        self.kind = kind
        self.code = code
        self.sent = sent
