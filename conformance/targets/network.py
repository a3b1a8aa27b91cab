"""Gives a process a private network, whose only interface is loopback, where the system allows that."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

from conformance.core.errors import CannotRun
from conformance.targets.process import LineProcess, cannot_start

SHARE_VARIABLE = "GHCONFORM_SHARE_NETWORK"
_SCRIPT = [sys.executable, "-I", "-S", str(Path(__file__).with_name("isolate.py"))]

Start = Callable[..., LineProcess]
"""Starts a process, given its command and `pass_fds`."""


def why_shared() -> str:
    """Why processes must keep this machine's network. It is empty where they can get a private one."""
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
            raise CannotRun(f"cannot enter the private network: {ended.stderr.strip().splitlines()[-1:]}")
    return sockets


def _receive_sockets(channel: socket.socket, count: int) -> list[socket.socket] | None:
    """Returns None if the script failed before it could send them."""
    greeting, descriptors, _, _ = socket.recv_fds(channel, 1, count or 1)
    return [socket.socket(fileno=each) for each in descriptors] if greeting else None


def failed_ways_out(pid: int) -> int:
    """Counts the attempts, in the private network of a process, to reach an address where nothing is."""
    try:
        rows = [line.split() for line in Path(f"/proc/{pid}/net/snmp").read_text().splitlines()]
    except OSError:
        return 0
    counters = (
        pair
        for names, values in zip(rows[::2], rows[1::2], strict=False)
        for pair in zip(names, values, strict=False)
    )
    return sum(int(value) for name, value in counters if name in ("OutNoRoutes", "NoPorts"))
