"""Makes the kernel report to the harness each program that a process tree starts. It is run as a script:

    trap.py CHANNEL PROGRAM ...

It installs a seccomp filter, sends the filter's listener over the Unix socket with the descriptor CHANNEL,
and becomes PROGRAM. The filter pauses `execve`, and `write` to standard error, until the harness has read
their arguments. It blocks nothing. Where the kernel has no such filters, no listener is sent.
"""

import ctypes
import os
import signal
import socket
import struct
import sys

# For each architecture: its AUDIT_ARCH value, and the numbers of `seccomp`, `execve` and `write`.
SYSTEM_CALLS = {"x86_64": (0xC000003E, 317, 59, 1), "aarch64": (0xC00000B7, 277, 221, 64)}

_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_CALL_NUMBER, _PROCESSOR, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_NO_NEW_PRIVILEGES, _SET_FILTER, _WITH_A_LISTENER = 38, 1, 8
_STANDARD_ERROR = 2


def _install_filter() -> list[int]:
    if os.uname().machine not in SYSTEM_CALLS:
        return []
    processor, seccomp, execve, write = SYSTEM_CALLS[os.uname().machine]
    # A BPF instruction is an operation, the jump if its test holds, the jump if not, and an operand.
    instructions = [
        (_LOAD, 0, 0, _PROCESSOR),
        (_JUMP_IF_EQUAL, 0, 6, processor),
        (_LOAD, 0, 0, _CALL_NUMBER),
        (_JUMP_IF_EQUAL, 3, 0, execve),
        (_JUMP_IF_EQUAL, 0, 3, write),
        (_LOAD, 0, 0, _FIRST_ARGUMENT),
        (_JUMP_IF_EQUAL, 0, 1, _STANDARD_ERROR),
        (_RETURN, 0, 0, _NOTIFY),
        (_RETURN, 0, 0, _ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in instructions))
    libc = ctypes.CDLL(None)
    libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    listener = libc.syscall(seccomp, _SET_FILTER, _WITH_A_LISTENER, program)
    return [listener] if listener >= 0 else []


def _main(channel_number: str, *argv: str) -> None:
    channel = socket.socket(fileno=int(channel_number))
    socket.send_fds(channel, [b"\0"], _install_filter())
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(argv[0], argv)


if __name__ == "__main__":
    _main(*sys.argv[1:])
