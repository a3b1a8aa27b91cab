"""Records each program that a confined server starts, as the seccomp filter of trap.py reports it."""

import fcntl
import os
import select
import socket
import struct
import sys
import threading
from contextlib import suppress
from pathlib import Path

from conformance.targets.confinement import trap

TRAP = (sys.executable, "-I", "-S", trap.__file__)

# These are SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND and SECCOMP_USER_NOTIF_FLAG_CONTINUE.
_RECEIVE, _ANSWER, _GO_ON = 0xC0502100, 0xC0182101, 1
_NOTIFICATION = struct.Struct("QIIiIQ6Q")
"""`struct seccomp_notif`: an id, a pid, flags, the system call, the architecture, an address, six arguments.
"""
_POINTER = struct.Struct("P")
_MAX_WORDS = 200
_MAX_TEXT_BYTES = 1 << 14
_MAX_KEPT = 200


class ProgramWatch:
    def __init__(self) -> None:
        self.is_watching = False
        """This stays false if the kernel cannot report the programs."""
        self._programs: list[tuple[bytes, ...]] = []
        self._stderr_writes: list[bytes] = []

    def listen(self, channel: socket.socket) -> None:
        """Takes the listener that trap.py sends, and serves it until the last watched process has ended."""
        for listener in socket.recv_fds(channel, 1, 1)[1]:
            self.is_watching = True
            threading.Thread(target=self._serve, args=(listener,), daemon=True).start()

    def take(self) -> tuple[list[tuple[bytes, ...]], bytes]:
        """Returns the programs that were started since the last time, and what went to standard error."""
        programs, self._programs = self._programs, []
        stderr_writes, self._stderr_writes = self._stderr_writes, []
        return programs, b"".join(stderr_writes)

    def _serve(self, listener: int) -> None:
        waiting = select.poll()
        waiting.register(listener, select.POLLIN)
        while not waiting.poll()[0][1] & select.POLLHUP:
            with suppress(OSError):  # The process may be killed at any moment.
                received = fcntl.ioctl(listener, _RECEIVE, bytes(_NOTIFICATION.size))
                id, pid, _, system_call, _, _, *arguments = _NOTIFICATION.unpack(received)
                with suppress(OSError, OverflowError, struct.error):
                    self._note(pid, system_call, arguments)
                fcntl.ioctl(listener, _ANSWER, struct.pack("QqiI", id, 0, 0, _GO_ON))
        os.close(listener)

    def _note(self, pid: int, system_call: int, arguments: list[int]) -> None:
        with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:

            def read(address: int, size: int = _MAX_TEXT_BYTES) -> bytes:
                return os.pread(memory.fileno(), min(size, _MAX_TEXT_BYTES), address)

            # The filter reports only `execve` and writes to standard error.
            if system_call != trap.SYSTEM_CALLS[os.uname().machine][2]:
                self._stderr_writes = [*self._stderr_writes[-_MAX_KEPT:], read(arguments[1], arguments[2])]
                return
            words: list[bytes] = []
            for at in range(arguments[1], arguments[1] + _MAX_WORDS * _POINTER.size, _POINTER.size):
                if not (address := _POINTER.unpack(read(at, _POINTER.size))[0]):
                    break
                words.append(read(address).partition(b"\0")[0])
        # A search of PATH tries the same arguments in each folder.
        if words and tuple(words) not in self._programs and len(self._programs) < _MAX_KEPT:
            self._programs.append(tuple(words))
