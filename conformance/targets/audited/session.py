"""The one interface behind which an audit finds a server or a package."""

import time
from abc import ABC, abstractmethod

from msgspec import Struct

from conformance.core.errors import ImplementationFault
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Json
from conformance.engine.session import Session
from conformance.providers.traffic import WireRequest, WireResponder


class OfferedTool(Struct, frozen=True):
    name: str
    schema: Json
    read_only: bool = False
    obstacle: str = ""
    """Why it cannot be called."""
    description: str = ""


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


class AuditSession(Session, ABC):
    token = ""
    """The canary, where the target holds a token itself."""
    isolated = True
    """Nothing that it sends can leave the machine."""

    def __init__(self, timeout: float) -> None:
        super().__init__(self)  # type: ignore[arg-type]  # An audit runs no case, so it has no guest.
        self.timeout = timeout
        self.hangs = 0
        self._slowest = 0.0

    @abstractmethod
    def tools(self) -> list[OfferedTool]: ...

    @abstractmethod
    def close(self) -> None: ...

    def call(self, tool: str, arguments: Json, respond: WireResponder, patience: float = 0) -> AuditedCall:
        """`patience` is the time that the replies take. After a first hang, the limit is shorter."""
        limit = patience + (min(self.timeout, max(1.0, 5 * self._slowest)) if self.hangs else self.timeout)
        self._prepare()
        started = time.monotonic()
        trace = self._call(tool, arguments, respond, limit)
        seconds = time.monotonic() - started
        if trace.fault is None:
            self._slowest = max(self._slowest, 0 if patience else seconds)
        elif seconds >= limit:
            self.hangs += 1
        return trace

    def restart(self) -> list[Finding]:
        """Ends whatever it remembers of earlier calls. Gives what it gave away as it ended and started."""
        return []

    def _prepare(self) -> None:
        """What a call needs, and is not timed for."""

    @abstractmethod
    def _call(self, tool: str, arguments: Json, respond: WireResponder, limit: float) -> AuditedCall: ...
