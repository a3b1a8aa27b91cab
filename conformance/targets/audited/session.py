"""The one interface behind which an audit finds a server or a package."""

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
    name: str
    schema: Json
    read_only: bool | None = None
    """What the tool says of itself, if anything."""
    obstacle: str = ""
    """Why it cannot be called."""
    description: str = ""
    needs_a_request: bool = False
    """Whether it declares that it uses the network. A call without a request then has not done its work."""
    is_hidden: bool = False
    """Whether it is only a guess at a tool that the server accepts and does not list."""
    revealed_by: tuple[tuple[str, str], ...] = ()
    """For a tool that is not listed at the start, the calls before it appeared, as names and arguments."""


class AuditedCall(Struct, frozen=True):
    """All that was seen of one call."""

    requests: list[WireRequest] = []
    refusal: str | None = None
    """The words in which the call failed."""
    output: str = ""
    fault: ImplementationFault | None = None
    findings: list[Finding] = []
    """Those that need no other call to compare with, such as a leak."""
    garbled: bytes = b""
    """What it sent that was not HTTP."""
    bypass: str = ""
    """How a call without a request showed that it tried another way out."""
    programs: list[tuple[str, ...]] = []
    """The arguments of each program that it started."""
    complaints: str = ""
    """What those programs wrote to standard error."""
    files: list[str] = []
    """Those that it wrote in its throwaway folders."""
    hung: bool = False

    @property
    def acted(self) -> bool:
        """Whether it made a request, or did its work by a program."""
        return bool(self.requests or (self.programs and self.refusal is None and not self.fault))

    @property
    def responsiveness(self) -> Responsiveness:
        if self.fault is None:
            return Responsiveness.ANSWERED
        return Responsiveness.HUNG if self.hung else Responsiveness.CRASHED


class AuditSession(Session):
    token = ""
    """The canary, where the target holds a token itself."""
    isolated = True
    """Nothing that it sends can leave the machine."""

    why_blind_locally = ""
    """Why the programs that it starts and the files that it touches cannot be watched."""
    may_reveal_tools = False
    """Whether calls may make it offer more tools than it does at first."""

    def __init__(self, timeout: float) -> None:
        super().__init__()
        self.timeout = timeout
        self.oracles: list[Callable[[Json, AuditedCall], Iterable[Finding]]] = []
        """Each is given the arguments of every call and what was seen, and adds to the call's findings."""
        self.confirmed: set[tuple[str, str]] = set()
        """The kinds of leak that a process has shown though no reply had ever given it the token."""
        self._has_hung = False
        self._slowest = 0.0

    @abstractmethod
    def tools(self, wait: bool = False) -> list[OfferedTool]:
        """Every tool that it has offered so far. With `wait`, it gets a moment to announce more."""

    @abstractmethod
    def facts(self) -> dict[str, str]: ...

    def call(
        self, tool: OfferedTool, arguments: Json, respond: WireResponder, patience: float = 0
    ) -> AuditedCall:
        """`patience` is the time that the replies take. After a first hang, the limit is shorter."""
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
        """Ends whatever it remembers of earlier calls."""

    def _prepare(self, tool: OfferedTool) -> None:
        """Does what a call needs and is not timed for."""

    @abstractmethod
    def _call(self, tool: str, arguments: Json, respond: WireResponder, limit: float) -> AuditedCall: ...
