"""What can go wrong, by whose fault it is."""

from reference_impl.guest.messages import Failure, Kind


class SetupError(ValueError):
    """The token, a grant, the proxy or the CA is set up wrongly. No call can mend that."""


class ToolError(Exception):
    """A call failed. `kind` says what to do about it, and `code` what happened."""

    def __init__(self, kind: Kind, code: str, message: str | None = None) -> None:
        super().__init__(kind, code, message)
        self.kind = kind
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return ": ".join(part for part in (self.kind, self.code, self.message) if part)

    def outcome(self) -> Failure:
        return {"type": "failure", "kind": self.kind, "code": self.code, "message": self.message}


class RequestFailed(Exception):
    """The host ends one of the guest's requests. Only the guest and the log hear of this."""

    def __init__(self, kind: Kind, reason: str, *, code: str | None = None, sent: bool = True) -> None:
        super().__init__(reason)
        self.kind = kind
        self.code = code
        self.sent = sent
