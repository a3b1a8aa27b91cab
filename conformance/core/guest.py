"""The one interface behind which every kind of guest sits."""

from typing import Protocol

from conformance.core.messages import Description, Outcome, Provider


class Guest(Protocol):
    """Methods raise ImplementationFault when the guest misbehaves; the next call starts afresh.

    A fault that `provider` raises ends the call, and comes out of `execute`.
    """

    def execute(self, params: str, context: str | None, provider: Provider) -> Outcome: ...

    def describe(self) -> Description: ...

    def close(self) -> None: ...
