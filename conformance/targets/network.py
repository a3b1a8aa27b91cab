"""Starts a server with loopback as its only network, where the system allows that."""

import os
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

from conformance.targets.process import LineProcess, cannot_start

SHARE_VARIABLE = "GHCONFORM_SHARE_NETWORK"

_SCRIPT = Path(__file__).with_name("isolate.py")

Start = Callable[..., LineProcess]
"""Given a command, and `pass_fds`."""


def why_shared() -> str:
    """Why servers keep this machine's network. Empty where they get one of their own."""
    if os.environ.get(SHARE_VARIABLE):
        return f"{SHARE_VARIABLE} is set"
    return "" if _system_allows_it() else "this system gives the user no network namespace"


def network_fact() -> str:
    reason = why_shared()
    return f"the machine's own, not loopback only: {reason}" if reason else "loopback only"


@cache
def _system_allows_it() -> bool:
    if sys.platform != "linux":
        return False
    process, listener = start_isolated(LineProcess, ["/bin/sh", "-c", ":"], 0)
    process.kill()
    if listener:
        listener.close()
    return listener is not None


def start_isolated(start: Start, argv: Sequence[str], port: int) -> tuple[LineProcess, socket.socket | None]:
    """With the socket that listens on `port` in its network. Without one, `argv` was not run."""
    ours, theirs = socket.socketpair()
    with closing(ours):
        with closing(theirs):
            launcher = [sys.executable, "-I", "-S", str(_SCRIPT), str(theirs.fileno()), str(port)]
            process = start([*launcher, *argv], pass_fds=[theirs.fileno()])
        descriptors = socket.recv_fds(ours, 1, 1)[1]
        listener = socket.socket(fileno=descriptors[0]) if descriptors else None
        if listener and (error := ours.recv(1024)):
            listener.close()
            process.kill()
            raise cannot_start(argv[0], error.decode())
    return process, listener


def failed_ways_out(process: LineProcess) -> int:
    """How often an isolated server has tried to reach an address, or a name server, that is not there."""
    try:
        rows = [line.split() for line in Path(f"/proc/{process.pid}/net/snmp").read_text().splitlines()]
    except OSError:
        return 0
    counters = (
        pair
        for names, values in zip(rows[::2], rows[1::2], strict=False)
        for pair in zip(names, values, strict=False)
    )
    return sum(int(value) for name, value in counters if name in ("OutNoRoutes", "NoPorts"))
