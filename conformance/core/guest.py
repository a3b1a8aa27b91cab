"""The interface to a guest: the tools' code, which makes its HTTP requests only through a host."""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from conformance.core.cases import Case
from conformance.core.errors import NotApplicable
from conformance.core.messages import Description, Outcome, Provider


class Guest(Protocol):
    """Runs tool calls, whatever language or sandbox the guest uses.

    A method raises ImplementationFault when the guest misbehaves, and the next call starts afresh. A fault
    that `provider` raises ends the call and propagates from `execute`.
    """

    def execute(self, params: str, context: str | None, provider: Provider) -> Outcome: ...

    def close(self) -> None: ...


class Pipeline(Protocol):
    """Sends a guest's process several calls at once with their answers, which spares most round trips."""

    @property
    def is_empty(self) -> bool:
        """Whether every queued call has been taken by `execute`, or dropped after a fault."""

    def queue(self, cases: Iterable[Case]) -> None:
        """Queues as many of the cases as it has room for. They must be the next to be executed, in order."""


@runtime_checkable
class _DescribesItself(Protocol):
    def describe(self) -> Description: ...


def description_of(guest: Guest) -> Description:
    """Asks for `schema()` and `description()`. Only a guest inside a host cannot be asked."""
    if not isinstance(guest, _DescribesItself):
        raise NotApplicable("MCP has no schema() or description()")
    return guest.describe()
