"""Stops the connections and name look-ups of a Python guest, by an audit hook in the guest's process."""

import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, Final, Self
from weakref import WeakSet

_SENDS: Final = {"socket.connect", "socket.sendto", "socket.sendmsg"}
_LOOKUPS: Final = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo"}
_REVERSE_LOOKUPS: Final = {"socket.gethostbyaddr", "socket.getnameinfo"}
_NEW_PROGRAMS: Final = {"subprocess.Popen", "os.fork", "os.posix_spawn", "os.system"}
_NEW_THREADS: Final = {"_thread.start_new_thread", "_thread.start_joinable_thread"}
_EVENTS: Final = {"socket.bind", *_SENDS, *_LOOKUPS, *_NEW_PROGRAMS}


class SocketGuard:
    """Refuses each attempt with PermissionError, and records it in case the guest swallows that error.

    Unix sockets are allowed. So is loopback, where the other end may be the guest's own.
    """

    def __init__(self) -> None:
        self.refusals = 0
        self._is_installed = False
        self._report: Callable[[str], object] | None = None
        self._first_attempt: str | None = None
        self._callers: list[int] = []
        """The id of the thread of each call of the guest that is under way."""
        self._guest_threads: WeakSet[threading.Thread] = WeakSet()
        self._other_threads: WeakSet[threading.Thread] = WeakSet()
        self._bound_sockets: WeakSet[socket.socket] = WeakSet()
        self.has_started_a_program = False

    def guard_process(self, report: Callable[[str], object]) -> None:
        """Treats all code in this process as the guest's, and hands each attempt to `report`."""
        self._report = report
        self._install()

    def guarding(self) -> Self:
        """Treats a `with` block, and every thread that it starts, as the guest's, and no other code."""
        self._install()
        return self

    def __enter__(self) -> None:
        self._callers.append(threading.get_ident())

    def __exit__(self, *error: object) -> None:
        self._callers.pop()

    def take_attempt(self) -> str | None:
        """Describes the first attempt since the last call, if there was one."""
        attempt, self._first_attempt = self._first_attempt, None
        return attempt

    def _install(self) -> None:
        if self._is_installed:
            return

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _EVENTS and self._is_guest_running():
                self._examine(event, arguments)
            elif event in _NEW_THREADS:
                self._note_new_thread(getattr(arguments[0], "__self__", None))

        self._is_installed = True
        self._other_threads.update(threading.enumerate())
        sys.addaudithook(hook)
        for name in ("connect", "connect_ex", "sendto"):
            setattr(socket.socket, name, self._examining_first(getattr(socket.socket, name)))

    def _examining_first(self, method: Callable[..., Any]) -> Callable[..., Any]:
        """Wraps a socket method so that its address is checked before the method runs.

        The audit hook alone would miss an attempt, because these methods look a name up before they raise
        their audit event, and raise none if the look-up fails.
        """

        def examined(sock: socket.socket, *arguments: Any) -> Any:
            if arguments and isinstance(arguments[-1], tuple) and self._is_guest_running():
                self._examine("socket.connect", (sock, arguments[-1]))
            return method(sock, *arguments)

        return examined

    def _note_new_thread(self, thread: object) -> None:
        """A thread belongs to whoever starts it."""
        if isinstance(thread, threading.Thread):
            (self._guest_threads if self._is_guest_running() else self._other_threads).add(thread)

    def _is_guest_running(self) -> bool:
        thread, callers = threading.current_thread(), self._callers[-1:]
        # A thread of unknown origin, such as one of native code, is the guest's for the length of a call.
        is_in_a_call = bool(callers) and (thread.ident in callers or thread not in self._other_threads)
        return self._report is not None or is_in_a_call or thread in self._guest_threads

    def _examine(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NEW_PROGRAMS:
            self.has_started_a_program = True
        elif event == "socket.bind":
            with suppress(TypeError):  # A bare `_socket.socket` cannot be referred to weakly.
                self._bound_sockets.add(arguments[0])
        elif event in _LOOKUPS:
            host = _text(arguments[0][0] if event == "socket.getnameinfo" else arguments[0])
            needs_no_server = _is_address(host) and event not in _REVERSE_LOOKUPS
            if not (needs_no_server or _is_loopback(host) or host == socket.gethostname()):
                self._refuse(f"a look-up of {host[:200]!a}")
        elif arguments[0].family in (socket.AF_INET, socket.AF_INET6) and arguments[1] is not None:
            host, port = _text(arguments[1][0]), arguments[1][1]
            if not (_is_loopback(host) and self._may_own(port)):
                self._refuse(f"a connection to {host[:200]!a}, port {port}")

    def _may_own(self, port: int) -> bool:
        """Whether a loopback port may be the guest's own. Any may be, once the guest has a child process."""
        for bound in list(self._bound_sockets):
            with suppress(OSError):  # It has been closed.
                if bound.getsockname()[1:2] == (port,):
                    return True
        multiprocessing = sys.modules.get("multiprocessing")  # It can start a child without an audit event.
        return self.has_started_a_program or bool(multiprocessing and multiprocessing.active_children())

    def _refuse(self, attempt: str) -> None:
        self.refusals += 1
        if self._report:
            self._report(attempt)
        else:
            self._first_attempt = self._first_attempt or attempt
        raise PermissionError(f"ghconform stopped {attempt}: a guest makes its requests through `http`")


GUARD: Final = SocketGuard()
"""An audit hook can never be removed, so a process has only this one."""


def _text(host: str | bytes | None) -> str:
    return host.decode(errors="replace") if isinstance(host, bytes) else str(host or "")


def _is_address(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host) is not None
    return False


def _is_loopback(host: str) -> bool:
    if _is_address(host):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host.lower() in ("", "localhost")
