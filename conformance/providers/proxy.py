"""A loopback proxy that answers for every host itself. It opens no connection and resolves no name."""

import gzip
import re
import select
import socket
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import h11
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import NoEncryption, pkcs12

from conformance.providers.listener import Listener
from conformance.providers.traffic import WireRequest, WireResponder, WireResponse, origin_of

MAX_HEAD_BYTES = 4 << 20
MAX_BODY_BYTES = 64 << 20

_TLS_HANDSHAKE = b"\x16"
_DRIP_SECONDS = 0.25
_ABSOLUTE_TARGET = re.compile(r"([A-Za-z]+)://([^/?#]*)(.*)", re.DOTALL)


class Proxy:
    """An intercepting HTTP and HTTPS proxy with its own certificate authority.

    `respond` answers each request. `overhear` gets whatever else a client sends, which is a CONNECT or bytes
    that are not HTTP. Both run on the connection's thread.
    """

    def __init__(self, respond: WireResponder, overhear: Callable[[bytes], None] = lambda data: None) -> None:
        self.respond = respond
        self.overhear = overhear
        self.unfinished_handshakes = 0
        self.forges_certificates = False
        """While this is set, new connections get a certificate from a CA that the client does not trust."""
        self._authority = trustme.CA()
        self._contexts: dict[tuple[str, bool], ssl.SSLContext] = {}
        self.tls_by_name = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        """Picks the certificate by SNI, for a client that connects directly and sends no CONNECT."""
        self.tls_by_name.num_tickets = 0
        self.tls_by_name.sni_callback = self._choose_certificate
        self._folder = TemporaryDirectory(prefix="ghconform-")
        self.ca_file = Path(self._folder.name) / "ca.pem"
        self._authority.cert_pem.write_to_path(self.ca_file)
        self.java_trust_store = self.ca_file.with_suffix(".p12")
        certificate = pkcs12.PKCS12Certificate(
            x509.load_pem_x509_certificate(self.ca_file.read_bytes()), b"ca"
        )
        self.java_trust_store.write_bytes(pkcs12.serialize_java_truststore([certificate], NoEncryption()))
        listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.connections_from_outside = 0
        """Counts connections from this machine's own network, as opposed to those of `listen_also`."""
        self._own = Listener([listener], self._serve_from_outside, self.overhear)

    def listen_also(self, sockets: Sequence[socket.socket]) -> Listener:
        """Also serves these sockets of a sandbox's private network, until the caller closes the listener."""
        return Listener(sockets, lambda client: _Connection(self, client).serve(), self.overhear)

    def close(self) -> None:
        """Stops accepting connections. Those that are open end when their clients close them."""
        self._own.close()
        self._folder.cleanup()

    def tls_for(self, authority: str) -> ssl.SSLContext:
        """Returns a TLS context that is valid for any host, so only the client's rules can stop a request."""
        host = re.sub(r":\d*$", "", authority).strip("[]").rstrip(".").lower()
        if (key := (host, self.forges_certificates)) not in self._contexts:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.set_alpn_protocols(["http/1.1"])
            context.num_tickets = 0
            issuer = trustme.CA() if self.forges_certificates else self._authority
            issuer.issue_cert(host).configure_cert(context)
            self._contexts[key] = context
        return self._contexts[key]

    def _choose_certificate(self, client: ssl.SSLSocket | ssl.SSLObject, name: str | None, _: object) -> None:
        with suppress(ValueError):  # If no certificate can hold the name, the handshake fails.
            client.context = self.tls_for(name or "")

    def _serve_from_outside(self, client: socket.socket) -> None:
        self.connections_from_outside += 1
        _Connection(self, client).serve()


class _Connection:
    def __init__(self, proxy: Proxy, client: socket.socket) -> None:
        self._proxy = proxy
        self._socket = client
        self._http = _parser()
        self._tunnel: str | None = None
        self._received = bytearray()

    def serve(self) -> None:
        try:
            if self._speaks_tls():
                self._start_tls(self._proxy.tls_by_name)
            while self._serve_one():
                pass
        except h11.RemoteProtocolError:
            self._proxy.overhear(bytes(self._received))
        except (OSError, ValueError):
            pass  # The client hung up, or named a host that no certificate can hold.
        finally:
            self._socket.close()

    def _serve_one(self) -> bool:
        self._received.clear()
        request = self._next_event()
        if not isinstance(request, h11.Request):
            return False
        body = self._read_body()
        if request.method == b"CONNECT":
            self._proxy.overhear(bytes(self._received))
            self._open_tunnel(request.target.decode("latin-1"))
            return True
        sent = self._wire_request(request, body)
        self._deliver(self._proxy.respond(sent), sent)
        if (self._http.our_state, self._http.their_state) != (h11.DONE, h11.DONE):
            return False
        self._http.start_next_cycle()
        return True

    def _next_event(self) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            if self._http.they_are_waiting_for_100_continue:
                self._send(h11.InformationalResponse(status_code=100, headers=[]))
            data = self._socket.recv(1 << 16)
            self._received += data
            if len(self._received) > MAX_BODY_BYTES:
                raise h11.RemoteProtocolError("request too large")
            self._http.receive_data(data)
        return event

    def _read_body(self) -> bytes:
        parts = []
        while isinstance(event := self._next_event(), h11.Data):
            parts.append(event.data)
        return b"".join(parts)

    def _open_tunnel(self, authority: str) -> None:
        self._socket.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        self._http = _parser()
        # Node.js also tunnels plain HTTP.
        secure = self._speaks_tls()
        self._tunnel = origin_of("https" if secure else "http", authority)
        if secure:
            self._start_tls(self._proxy.tls_for(authority))

    def _speaks_tls(self) -> bool:
        return self._socket.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE

    def _start_tls(self, context: ssl.SSLContext) -> None:
        # Count the handshake first, because a client may report its refusal before this thread sees it.
        self._proxy.unfinished_handshakes += 1
        self._socket = context.wrap_socket(self._socket, server_side=True)
        self._proxy.unfinished_handshakes -= 1

    def _wire_request(self, request: h11.Request, body: bytes) -> WireRequest:
        origin, target = self._tunnel, request.target.decode("latin-1")
        if origin is None and (absolute := _ABSOLUTE_TARGET.fullmatch(target)):
            origin, target = origin_of(absolute[1].lower(), absolute[2]), absolute[3]
        elif origin is None:
            scheme = "https" if isinstance(self._socket, ssl.SSLSocket) else "http"
            origin = origin_of(scheme, dict(request.headers).get(b"host", b"").decode("latin-1"))
        headers = tuple((name.decode(), value.decode("latin-1")) for name, value in request.headers)
        return WireRequest(request.method.decode(), origin, target, headers, body)

    def _deliver(self, response: WireResponse, sent: WireRequest) -> None:
        has_no_body = sent.method == "HEAD" or response.status in (204, 304)
        delivery, body = response.delivery, b"" if has_no_body else response.body
        if delivery == "drop" or (delivery == "stall" and self._hangs_up_within(response.seconds)):
            return
        headers = {"content-type": "application/json; charset=utf-8", **response.headers}
        if delivery == "gzip" and "gzip" in sent.header("accept-encoding").lower():
            body, headers["content-encoding"] = gzip.compress(body, compresslevel=1), "gzip"
        if delivery not in ("pieces", "drip") and response.status not in (204, 304):
            headers["content-length"] = str(len(body))
        head = h11.Response(status_code=response.status, headers=list(headers.items()))
        half = len(body) // 2
        if delivery == "cut":
            self._send(head, h11.Data(body[:half]))
        elif delivery == "pieces":
            self._send(head, h11.Data(body[:half]))
            if not self._hangs_up_within(0.05):
                self._send(h11.Data(body[half:]), h11.EndOfMessage())
        elif delivery == "drip":
            self._drip(head, body, response.seconds)
        else:
            self._send(head, h11.Data(body), h11.EndOfMessage())

    def _drip(self, head: h11.Response, body: bytes, seconds: float) -> None:
        self._send(head)
        for _ in range(round(seconds / _DRIP_SECONDS)):
            self._send(h11.Data(b" "))
            if self._hangs_up_within(_DRIP_SECONDS):
                return
        self._send(h11.Data(body), h11.EndOfMessage())

    def _hangs_up_within(self, seconds: float) -> bool:
        """Waits for the client to hang up. It sends nothing while it waits, so any input means that."""
        return bool(select.select([self._socket], [], [], seconds)[0])

    def _send(self, *events: h11.Event) -> None:
        self._socket.sendall(b"".join(self._http.send(event) or b"" for event in events))


def _parser() -> h11.Connection:
    return h11.Connection(h11.SERVER, max_incomplete_event_size=MAX_HEAD_BYTES)
