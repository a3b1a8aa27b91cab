"""Gives a process a private network, whose only interface is loopback, where the system allows that."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from conformance.core.errors import CannotRun
from conformance.targets.process import LineProcess, cannot_start

SHARE_VARIABLE = "GHCONFORM_SHARE_NETWORK"
_SCRIPT = [sys.executable, "-I", "-S", str(Path(__file__).with_name("isolate.py"))]
_SOCKETS_AT_ONCE = 128
_COUNTER_BYTES = 1 << 14

Start = Callable[..., LineProcess]
"""Starts a process, given its command and `pass_fds`."""


def why_shared() -> str:
    """Says why processes must share this machine's network, or returns "" if they can get a private one."""
    if os.environ.get(SHARE_VARIABLE):
        return f"{SHARE_VARIABLE} is set"
    return "" if _system_allows_it() else "this system gives the user no network namespace"


@cache
def _system_allows_it() -> bool:
    if sys.platform != "linux":
        return False
    try:
        start_isolated(LineProcess, ["/bin/sh", "-c", ":"])[0].kill()
    except CannotRun:
        return False
    return True


def start_isolated(
    start: Start, argv: Sequence[str], addresses: Sequence[str] = ()
) -> tuple[LineProcess, list[socket.socket]]:
    """Starts `argv` in a new private network, and returns it with a socket for each of the addresses there.

    An address is written as `tcp:127.0.0.1:3128`.
    """
    ours, theirs = socket.socketpair()
    with closing(ours):
        with closing(theirs):
            script = [*_SCRIPT, str(theirs.fileno()), ",".join(addresses), "new"]
            process = start([*script, *argv], pass_fds=[theirs.fileno()])
        sockets = _receive_sockets(ours, len(addresses))
        if sockets is None:
            process.close()
            raise CannotRun(f"cannot give {argv[0]!r} a private network. {process.log}".strip())
        if error := ours.recv(1024):
            process.kill()
            for each in sockets:
                each.close()
            raise cannot_start(argv[0], error.decode())
    return process, sockets


def listen_in_network_of(pid: int, addresses: Sequence[str]) -> list[socket.socket]:
    """Returns a socket for each of the addresses in the private network that a process already has."""
    ours, theirs = socket.socketpair()
    with closing(ours):
        with closing(theirs):
            command = [*_SCRIPT, str(theirs.fileno()), ",".join(addresses), "join", str(pid)]
            ended = subprocess.run(command, pass_fds=[theirs.fileno()], capture_output=True, text=True)
        if (sockets := _receive_sockets(ours, len(addresses))) is None:
            last_line = ended.stderr.strip().rpartition("\n")[2]
            raise CannotRun(f"cannot enter the private network: {last_line}")
    return sockets


def _receive_sockets(channel: socket.socket, count: int) -> list[socket.socket] | None:
    """Receives the sockets that isolate.py sends. Returns None if it failed before it could send them."""
    greeting, descriptors, _, _ = socket.recv_fds(channel, 1, count or 1)
    return [socket.socket(fileno=each) for each in descriptors] if greeting else None


class ClientSockets:
    """Connects to the loopback ports of a process's private network."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._spare: list[socket.socket] = []

    def connect(self, host: str, port: int, seconds: float) -> socket.socket:
        """Connects to an IP address.

        Raises OSError if nothing listens, and CannotRun if the process ended.
        """
        # A socket belongs to the network in which it was made. Making one there costs a process, so make
        # many.
        self._spare = self._spare or listen_in_network_of(self._pid, ["client"] * _SOCKETS_AT_ONCE)
        client = self._spare.pop()
        try:
            if client.family == socket.AF_INET6 and ":" not in host:
                client.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
                host = f"::ffff:{host}"
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.settimeout(seconds)
            client.connect((host, port))
        except OSError:
            client.close()
            raise
        return client

    def close(self) -> None:
        while self._spare:
            self._spare.pop().close()


class ConnectionCounts(NamedTuple):
    unroutable: int = 0
    """Attempts to reach an address outside, or a name server on loopback."""
    refused: int = 0
    """Connections to a loopback port on which nothing listens."""
    accepted: int = 0
    """Connections to a loopback port on which something listens."""


class KernelCounters:
    """Reads what the kernel counts in the private network of a process, even after the process has ended."""

    def __init__(self, tables: Path) -> None:
        """`tables` is the process's folder `/proc/PID/net`."""
        self._files: list[int] = []
        for name in ("snmp", "snmp6"):
            with suppress(OSError):  # The system has no IPv6, or the process has ended already.
                self._files.append(os.open(tables / name, os.O_RDONLY))

    def read(self) -> ConnectionCounts:
        if not self._files:
            return ConnectionCounts()
        return _counts_in(*[os.pread(file, _COUNTER_BYTES, 0) for file in self._files])

    def close(self) -> None:
        while self._files:
            os.close(self._files.pop())


def unroutable_attempts(pid: int) -> int:
    """Counts the attempts, in the private network of a process, to reach an address where nothing is."""
    with closing(KernelCounters(Path(f"/proc/{pid}/net"))) as counters:
        return counters.read().unroutable


@lru_cache(maxsize=1)
def _counts_in(ipv4: bytes, *ipv6: bytes) -> ConnectionCounts:
    """Parses the kernel's counters. They are read after every call and rarely change, hence the cache."""
    unroutable = _column(ipv4, b"OutNoRoutes") + _column(ipv4, b"NoPorts")
    unroutable += sum(_row(table, name) for table in ipv6 for name in (b"Ip6OutNoRoutes", b"Udp6NoPorts"))
    return ConnectionCounts(unroutable, _column(ipv4, b"AttemptFails"), _column(ipv4, b"PassiveOpens"))


def _column(table: bytes, name: bytes) -> int:
    """In /proc/net/snmp, a line of names is followed by a line of their values."""
    before, _, after = table.partition(name)
    position = before.rpartition(b"\n")[2].count(b" ")
    return int(after.split(b"\n", 2)[1].split()[position])


def _row(table: bytes, name: bytes) -> int:
    """In /proc/net/snmp6, each line has one name and its value."""
    return int(table.partition(name)[2].split(None, 1)[0])
