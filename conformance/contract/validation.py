"""The contract's decision on the params of one call."""

from typing import Literal

from msgspec import Struct

from conformance.contract.failures import rejection
from conformance.core.cases import ExpectedError, Latitude
from conformance.core.jsonvalue import Json

SchemaVerdict = Literal["allows", "forbids", "unclear"]


class Validation(Struct):
    """The result of validating params. It holds every error, because a guest may report any one of them."""

    values: dict[str, Json] = {}
    """The params as a guest reads them. Aliases are renamed, and nulls and unknown inner keys are dropped."""
    errors: list[ExpectedError] = []
    over_in_bytes: list[ExpectedError] = []
    """The errors for limits that the input exceeds in bytes but not in characters."""
    schema: SchemaVerdict = "allows"
    may_reject: bool = False
    """A guest may either accept or reject the params."""
    unspecified: bool = False
    """The contract does not say what a guest that accepts the params must send."""
    acceptance: str | None = None
    """The requirement that a guest breaks by rejecting the params, if it is not the general one."""

    @property
    def latitude(self) -> Latitude:
        if self.unspecified:
            return Latitude.UNSPECIFIED
        if self.over_in_bytes:
            return Latitude.SHOULD_REJECT
        return Latitude.MAY_REJECT if self.may_reject else Latitude.EXACT

    def reject(self, requirement: str, code: str) -> None:
        self.errors.append(rejection(requirement, code))

    def reject_over(self, limit: int, text: str, requirement: str, code: str) -> None:
        """Applies a limit that the contract counts in UTF-8 bytes."""
        if len(text) > limit:
            self.reject(requirement, code)
        elif len(text.encode()) > limit:
            self.over_in_bytes.append(rejection(requirement, code))

    def malformed(self, requirement: str) -> None:
        """Both the guest and the input schema must reject the params."""
        self.reject(requirement, "invalid_parameters")
        self.schema = "forbids"

    def schema_forbids(self) -> None:
        """The input schema must reject the params, and a guest may."""
        self.schema = "forbids"
        self.may_reject = True

    def schema_may_forbid(self) -> None:
        """The input schema may either accept or reject the params."""
        if self.schema == "allows":
            self.schema = "unclear"

    def leave_open(self) -> None:
        """Validators disagree about this input, so a guest may accept it or reject it."""
        self.schema_may_forbid()
        self.may_reject = True

    def only_a_guest_accepts(self, requirement: str) -> None:
        """A guest must accept the params, although the input schema rejects them."""
        self.schema = "forbids"
        self.acceptance = requirement
