"""Accepts connections for the proxy, and answers the DNS queries of a server in the sandbox."""

import select
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

EVERY_HOST = "192.88.99.1"
"""The address to which every name resolves in the sandbox, where it is on the loopback interface.

It is not 127.0.0.1, because a careful server refuses a name that leads to a private address. It is from a
range that RFC 7526 has retired, and no packet for it leaves the sandbox's network.
"""


class Listener:
    """Serves each TCP connection on its own thread, and answers DNS queries on each UDP socket."""

    def __init__(
        self,
        sockets: Sequence[socket.socket],
        serve: Callable[[socket.socket], None],
        overhear: Callable[[bytes], None],
    ) -> None:
        self._sockets = sockets
        self._serve = serve
        self._overhear = overhear
        # Closing one end of this pair wakes the listening thread from `select`.
        self._closing, self._closed = socket.socketpair()
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.close()
        self._thread.join()
        for each in (self._closed, *self._sockets):
            each.close()

    def _listen(self) -> None:
        while self._closed not in (ready := select.select([*self._sockets, self._closed], [], [])[0]):
            for each in ready:
                with suppress(OSError):
                    if each.type == socket.SOCK_DGRAM:
                        self._answer_look_up(each)
                    else:
                        self._accept(each)

    def _accept(self, listening: socket.socket) -> None:
        client, _ = listening.accept()
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _answer_look_up(self, name_server: socket.socket) -> None:
        # Imported here because most servers use the proxy variables, and look up no name.
        from dns import exception, message, rdatatype, rrset

        data, asker = name_server.recvfrom(4096)
        with suppress(exception.DNSException):
            response = message.make_response(message.from_wire(data), recursion_available=True)
            for question in response.question:
                self._overhear(f"LOOK-UP {question.name}".encode())
                if question.rdtype == rdatatype.A:
                    response.answer.append(rrset.from_text(question.name, 3600, "IN", "A", EVERY_HOST))
            name_server.sendto(response.to_wire(), asker)
