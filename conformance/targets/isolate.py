"""Moves into a network that has only loopback, and then becomes the server. Linux only.

It is run as a script, `isolate.py CHANNEL PORT PROGRAM ...`, and imports nothing of the harness.
It hands the harness, over the socket CHANNEL, a socket that listens on PORT in the new network.
"""

import ctypes
import fcntl
import os
import signal
import socket
import struct
import sys
from pathlib import Path

_NEW_USER, _NEW_NETWORK = 0x10000000, 0x40000000
_SET_FLAGS, _UP = 0x8914, 0x1


def _leave_the_network() -> None:
    unshare, user, group = ctypes.CDLL(None).unshare, os.geteuid(), os.getegid()
    if unshare(_NEW_NETWORK) != 0:
        # Without privileges it takes a user namespace, in which the user stays who they are.
        if unshare(_NEW_USER | _NEW_NETWORK) != 0:
            sys.exit(1)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def _main(channel_number: str, port: str, *argv: str) -> None:
    channel = socket.socket(fileno=int(channel_number))
    channel.set_inheritable(False)
    _leave_the_network()
    with socket.create_server(("127.0.0.1", int(port))) as listener:
        socket.send_fds(channel, [b"\0"], [listener.fileno()])
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvp(argv[0], argv)
    except OSError as error:
        channel.sendall(str(error.strerror).encode())


if __name__ == "__main__":
    _main(*sys.argv[1:])
