"""The ways in which MCP's messages travel to a server that the harness has started."""

from collections.abc import Callable
from typing import Protocol

from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.jsonvalue import Json
from conformance.targets.mcp.launch import ServerProcess
from conformance.targets.mcp.streamable_http import StreamableHttp
from conformance.targets.process import Deadline


class Transport(Protocol):
    """Carries JSON-RPC messages. Its methods raise ImplementationFault, after they have ended the server."""

    @property
    def is_open(self) -> bool: ...

    def send(self, message: Json, deadline: Deadline) -> None: ...

    def receive(self, deadline: Deadline) -> dict[str, Json]: ...

    def has_message(self, seconds: float) -> bool:
        """Waits up to `seconds` for a message that `receive` would return."""

    def fault(self, cause: str, detail: str = "") -> ImplementationFault:
        """Ends the server, and returns the error to raise."""

    def close(self) -> None:
        """Ends the server in the way that lets it finish its work."""


class Stdio:
    """Carries one message on each line of the server's standard input and output."""

    def __init__(self, server: ServerProcess) -> None:
        self._process = server.process

    @property
    def is_open(self) -> bool:
        return self._process.exit_status is None

    def send(self, message: Json, deadline: Deadline) -> None:
        self._process.send(message, deadline)

    def receive(self, deadline: Deadline) -> dict[str, Json]:
        return self._process.receive(deadline)

    def has_message(self, seconds: float) -> bool:
        return b'"jsonrpc"' in self._process.unread(seconds).rpartition(b"\n")[0]

    def fault(self, cause: str, detail: str = "") -> ImplementationFault:
        return self._process.fault(cause, detail)

    def close(self) -> None:
        self._process.close()


TRANSPORTS: dict[str, Callable[[ServerProcess], Transport]] = {"": Stdio, "http": StreamableHttp}
"""The transports by the scheme of `--mcp-url`."""


def transport_for(scheme: str) -> Callable[[ServerProcess], Transport]:
    if scheme not in TRANSPORTS:
        known = " or ".join(f"{each}://" for each in TRANSPORTS if each)
        raise CannotRun(f"--mcp-url must start with {known}")
    return TRANSPORTS[scheme]
