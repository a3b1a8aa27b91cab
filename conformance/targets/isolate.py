"""Opens the harness's sockets inside a private network. It is run as a script, on Linux only.

A threaded process cannot change its user namespace, so the harness starts this one to do it:

    isolate.py CHANNEL ADDRESSES join PID           enters the network that bubblewrap made for PID
    isolate.py CHANNEL ADDRESSES new PROGRAM ...    makes a network with only loopback, and becomes PROGRAM

ADDRESSES is a list such as `tcp:127.0.0.1:3128,udp:127.0.0.1:53`. A socket is bound to each, and all are
sent to the harness over the Unix socket with the descriptor CHANNEL. The address `client` gives a
socket that is not bound, with which the harness can connect to a server in that network.
"""

import ctypes
import fcntl
import os
import signal
import socket
import struct
import sys
from pathlib import Path

# These are CLONE_NEWUSER, CLONE_NEWNET, NS_GET_USERNS, SIOCSIFFLAGS, SIOCSIFADDR and IFF_UP.
_USER_NAMESPACE, _NETWORK_NAMESPACE = 0x10000000, 0x40000000
_GET_OWNING_NAMESPACE = 0xB701
_SET_FLAGS, _SET_ADDRESS, _UP = 0x8914, 0x8916, 0x1
_LIBC = ctypes.CDLL(None, use_errno=True)


def _make_network() -> None:
    user, group = os.geteuid(), os.getegid()
    if _LIBC.unshare(_NETWORK_NAMESPACE) != 0:
        # Without privileges this needs a user namespace, in which the user keeps the same ids.
        if _LIBC.unshare(_USER_NAMESPACE | _NETWORK_NAMESPACE) != 0:
            sys.exit(f"unshare: {os.strerror(ctypes.get_errno())}")
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def _join_network(pid: str) -> None:
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    owner = fcntl.ioctl(network, _GET_OWNING_NAMESPACE)
    is_ours = os.path.samestat(os.fstat(owner), Path("/proc/self/ns/user").stat())  # Root needs no new one.
    if not (is_ours or _LIBC.setns(owner, _USER_NAMESPACE) == 0) or _LIBC.setns(network, _NETWORK_NAMESPACE):
        sys.exit(f"setns: {os.strerror(ctypes.get_errno())}")


def _bound_socket(address: str) -> socket.socket:
    if address == "client":
        return socket.socket(socket.AF_INET6 if socket.has_dualstack_ipv6() else socket.AF_INET)
    protocol, host, port = address.split(":")
    bound = socket.socket(type=socket.SOCK_STREAM if protocol == "tcp" else socket.SOCK_DGRAM)
    if not host.startswith("127."):
        request = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton(host))
        fcntl.ioctl(bound, _SET_ADDRESS, request)
    # bubblewrap may not have brought the loopback interface up yet.
    bound.setsockopt(socket.IPPROTO_IP, 15, 1)  # IP_FREEBIND
    bound.bind((host, int(port)))
    if protocol == "tcp":
        bound.listen(128)
    return bound


def _main(channel_number: str, addresses: str, mode: str, *argv: str) -> None:
    channel = socket.socket(fileno=int(channel_number))
    channel.set_inheritable(False)
    if mode == "join":
        _join_network(argv[0])
    else:
        _make_network()
    sockets = [_bound_socket(address) for address in addresses.split(",") if address]
    socket.send_fds(channel, [b"\0"], [each.fileno() for each in sockets])
    if mode == "new":
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        try:
            os.execvp(argv[0], argv)
        except OSError as error:
            channel.sendall(str(error.strerror).encode())


if __name__ == "__main__":
    _main(*sys.argv[1:])
