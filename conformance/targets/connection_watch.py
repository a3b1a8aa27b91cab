"""Starts a guest's process in a private network, and notices when it tries to get out.

That network has only loopback, so every attempt fails, and the kernel counts the failures. This covers
threads, child programs and native code, whatever the guest does with the error.
"""

import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple, TypeVar

from conformance.core.errors import ImplementationFault, OwnConnection
from conformance.core.messages import Failure, Success
from conformance.targets.network import start_isolated
from conformance.targets.process import Deadline, LineProcess, Stream

Result = TypeVar("Result")

_STOPPED_LINE: Final = re.compile(rb"\[ghconform stopped (a [ -~]+)\]\n")
_CHILD_START_SECONDS: Final = 2.0
_COUNTER_BYTES: Final = 1 << 14


def watched(call: Callable[[], Result], take_attempt: Callable[[], str | None]) -> Result:
    """Makes a call of the guest, and raises OwnConnection if the guest has tried to reach the network."""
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
    """A Python guest's process tells its watch of a refused attempt by writing this to standard error."""
    return f"[ghconform stopped {attempt}]\n".encode()


class _Counts(NamedTuple):
    unroutable: int = 0
    """Attempts to reach an address outside, or a name server on loopback."""
    refused: int = 0
    """Connections to a loopback port on which nothing listens."""
    accepted: int = 0
    """Connections to a loopback port on which something does."""


class ConnectionWatch:
    """Watches one process. With `private` false it sees only what a Python guest's socket guard logs."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str] | None, private: bool, limit: int) -> None:
        """`limit` is the size of the largest message that the process may send."""
        self._logged: str | None = None
        self._reported = _Counts()
        self._counter_files: list[int] = []
        self._has_waited_for_a_child = False
        start = partial(LineProcess, env=env, on_output=self._read_log, max_message_bytes=limit)
        if not private:
            self.process = start(argv)
            return
        self.process, _ = start_isolated(start, argv)
        # An open file keeps the counters readable after the process has ended.
        for name in ("snmp", "snmp6"):
            with suppress(OSError):  # The system has no IPv6, or the process has ended already.
                self._counter_files.append(os.open(Path(f"/proc/{self.process.pid}/net", name), os.O_RDONLY))

    def take_attempt(self) -> str | None:
        """Describes an attempt that was made since the last time that this was asked."""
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
        while self._counter_files:
            os.close(self._counter_files.pop())

    def _has_a_listener_of_its_own(self) -> bool:
        """A guest may be refused a few times while its own child starts, so this waits once for that."""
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

    def _count(self) -> _Counts:
        if not self._counter_files:
            return _Counts()
        ipv4, *ipv6 = (os.pread(file, _COUNTER_BYTES, 0) for file in self._counter_files)
        unroutable = _column(ipv4, b"OutNoRoutes") + _column(ipv4, b"NoPorts")
        unroutable += sum(_row(table, name) for table in ipv6 for name in (b"Ip6OutNoRoutes", b"Udp6NoPorts"))
        return _Counts(unroutable, _column(ipv4, b"AttemptFails"), _column(ipv4, b"PassiveOpens"))


def _column(table: bytes, name: bytes) -> int:
    """In /proc/net/snmp, a line of names is followed by a line of their values."""
    before, _, after = table.partition(name)
    position = before.rpartition(b"\n")[2].count(b" ")
    return int(after.split(b"\n", 2)[1].split()[position])


def _row(table: bytes, name: bytes) -> int:
    """In /proc/net/snmp6, each line has one name and its value."""
    return int(table.partition(name)[2].split(None, 1)[0])
