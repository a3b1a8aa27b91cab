"""The interface to a guest: the tools' code, which makes its HTTP requests only through a host."""

from typing import Protocol

from conformance.core.messages import Description, Outcome, Provider


class Guest(Protocol):
    """Runs tool calls, whatever language or sandbox the guest uses.

    A method raises ImplementationFault when the guest misbehaves, and the next call starts afresh. A fault
    that `provider` raises ends the call and propagates from `execute`.
    """

    def execute(self, params: str, context: str | None, provider: Provider) -> Outcome: ...

    def describe(self) -> Description: ...

    def close(self) -> None: ...
