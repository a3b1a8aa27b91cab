"""The interface through which an audit calls a server or a package."""

import time
from abc import abstractmethod
from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from conformance.core.errors import ImplementationFault
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Json
from conformance.engine.give_up import Responsiveness
from conformance.engine.session import Session
from conformance.providers.traffic import WireRequest, WireResponder


class OfferedTool(Struct, frozen=True):
    """A tool as the target lists it."""

    name: str
    schema: Json
    read_only: bool | None = None
    """What the tool says of itself, if anything."""
    obstacle: str = ""
    """Why the tool cannot be called. It is empty if it can."""
    description: str = ""
    needs_a_request: bool = False
    """Whether the tool declares a credential. A call without a request then has not done its work."""
    is_hidden: bool = False
    """Whether this is only a guess at a tool that the server accepts and does not list."""
    revealed_by: tuple[tuple[str, str], ...] = ()
    """For a tool that is not listed at the start, the calls before it appeared, as names and arguments."""


class AuditedCall(Struct, frozen=True):
    """All that was seen of one call."""

    requests: list[WireRequest] = []
    refusal: str | None = None
    """The tool's error message, or None if it reported no error."""
    output: str = ""
    fault: ImplementationFault | None = None
    findings: list[Finding] = []
    """The findings that need no other call to compare with, such as a leak."""
    garbled: bytes = b""
    """The bytes that the target sent and that were not valid HTTP."""
    bypass: str = ""
    """How a call without a request showed that it tried to get around the proxy."""
    programs: list[tuple[str, ...]] = []
    """The arguments of each program that the target started."""
    complaints: str = ""
    """What those programs wrote to standard error."""
    files: list[str] = []
    """The files that the target wrote in its throwaway folders."""
    hung: bool = False

    @property
    def acted(self) -> bool:
        """Whether the call made a request, or started a program and did not fail."""
        return bool(self.requests or (self.programs and self.refusal is None and not self.fault))

    @property
    def responsiveness(self) -> Responsiveness:
        if self.fault is None:
            return Responsiveness.ANSWERED
        return Responsiveness.HUNG if self.hung else Responsiveness.CRASHED


class AuditSession(Session):
    """A running server or package, whose tools an audit lists and calls."""

    token = ""
    """The made-up token that the target was given. It is empty for a target that holds none."""
    isolated = True
    """Whether nothing that the target sends can leave the machine."""

    why_blind_locally = ""
    """Why the target's programs and files cannot be watched. It is empty if they can."""
    may_reveal_tools = False
    """Whether calls may make the target offer more tools than it does at first."""

    def __init__(self, timeout: float) -> None:
        super().__init__()
        self.timeout = timeout
        self.oracles: list[Callable[[Json, AuditedCall], Iterable[Finding]]] = []
        """Functions from each call's arguments and what was seen of it to further findings."""
        self.confirmed: set[tuple[str, str]] = set()
        """The kinds of leak that a fresh process has shown, though no reply had given it the token."""
        self._has_hung = False
        self._slowest = 0.0

    @abstractmethod
    def tools(self, wait: bool = False) -> list[OfferedTool]:
        """Returns every tool offered so far. With `wait`, the target gets a moment to announce more."""

    @abstractmethod
    def facts(self) -> dict[str, str]: ...

    def call(
        self, tool: OfferedTool, arguments: Json, respond: WireResponder, patience: float = 0
    ) -> AuditedCall:
        """Calls a tool, answers its requests with `respond`, and returns what was seen.

        `patience` is the seconds that the replies take, which are added to the time limit. After a first
        hang, the limit is shorter.
        """
        limit = patience + (
            min(self.timeout, max(1.0, 5 * self._slowest)) if self._has_hung else self.timeout
        )
        self._prepare(tool)
        started = time.monotonic()
        call = self._call(tool.name, arguments, respond, limit)
        seconds = time.monotonic() - started
        if call.fault is None:
            self._slowest = max(self._slowest, 0 if patience else seconds)
        elif seconds >= limit:
            self._has_hung, call = True, replace(call, hung=True)
        found = [finding for oracle in self.oracles for finding in oracle(arguments, call)]
        return replace(call, findings=call.findings + found) if found else call

    def restart(self) -> None:
        """Makes the target forget its earlier calls."""

    def _prepare(self, tool: OfferedTool) -> None:
        """Gets the target ready to run the tool, before the call's clock starts."""

    @abstractmethod
    def _call(self, tool: str, arguments: Json, respond: WireResponder, limit: float) -> AuditedCall: ...
