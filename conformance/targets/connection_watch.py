"""Starts a guest's process in a private network, and notices when it tries to get out.

That network has only loopback, so every attempt fails, and the kernel counts the failures. This covers
threads, child programs and native code, whatever the guest does with the error.
"""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Final, TypeVar

from conformance.core.errors import ImplementationFault, OwnConnection
from conformance.core.messages import Failure, Success
from conformance.targets.network import ConnectionCounts, KernelCounters, start_isolated
from conformance.targets.process import Deadline, LineProcess, Stream

Result = TypeVar("Result")

_STOPPED_LINE: Final = re.compile(rb"\[ghconform stopped (a [ -~]+)\]\n")
_CHILD_START_SECONDS: Final = 2.0


def watched(call: Callable[[], Result], take_attempt: Callable[[], str | None]) -> Result:
    """Makes a call to the guest, and raises OwnConnection if the guest has tried to reach the network."""
    try:
        result = call()
    except ImplementationFault as fault:
        if attempt := take_attempt():
            raise OwnConnection(attempt, fault) from None
        raise
    if attempt := take_attempt():
        raise OwnConnection(attempt, result if isinstance(result, Success | Failure) else None)
    return result


def log_line(attempt: str) -> bytes:
    """Returns the line that a Python guest's process writes to standard error for a refused attempt."""
    return f"[ghconform stopped {attempt}]\n".encode()


class ConnectionWatch:
    """Starts one process and watches it for connections.

    Without a `private` network, it sees only what a Python guest's socket guard logs.
    """

    def __init__(self, argv: Sequence[str], env: Mapping[str, str] | None, private: bool, limit: int) -> None:
        """`limit` is the size of the largest message that the process may send."""
        self._logged: str | None = None
        self._reported = ConnectionCounts()
        self._counters: KernelCounters | None = None
        self._has_waited_for_a_child = False
        start = partial(LineProcess, env=env, on_output=self._read_log, max_message_bytes=limit)
        if not private:
            self.process = start(argv)
            return
        self.process, _ = start_isolated(start, argv)
        self._counters = KernelCounters(Path(f"/proc/{self.process.pid}/net"))

    def take_attempt(self) -> str | None:
        """Describes a connection attempt that was made since the last call, if there was one."""
        logged, self._logged = self._logged, None
        before, now = self._reported, self._count()
        self._reported = now
        if logged:
            return logged
        if now.unroutable > before.unroutable:
            return "a connection or a name look-up, by the guest or by a program that it started"
        if now.refused > before.refused and not self._has_a_listener_of_its_own():
            return "a connection to a service on this machine, such as a proxy"
        return None

    def close(self) -> None:
        if self._counters:
            self._counters.close()

    def _has_a_listener_of_its_own(self) -> bool:
        """Whether the guest connects to a server of its own.

        That may be slow to start, so this waits once.
        """
        deadline = Deadline(0 if self._has_waited_for_a_child else _CHILD_START_SECONDS)
        self._has_waited_for_a_child = True
        while not self._count().accepted:
            if deadline.remaining() <= 0 or self.process.exit_status is not None:
                return False
            time.sleep(0.02)
        return True

    def _read_log(self, stream: Stream, chunk: bytes) -> None:
        if stream == "stderr" and not self._logged and (line := _STOPPED_LINE.search(chunk)):
            self._logged = line[1].decode()

    def _count(self) -> ConnectionCounts:
        return self._counters.read() if self._counters else ConnectionCounts()
