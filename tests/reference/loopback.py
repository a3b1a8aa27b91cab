"""A loopback proxy that answers every tunnel itself, over real TLS, and never forwards anything.

It answers plain requests too, as an emulator would.
"""

import contextlib
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import trustme

TOKEN = "ghp_Canary0123456789abcdefghijklmnopqrs"
BLOB_HOST = "logs.blob.core.windows.net"
SERVER_HOST = "ghe.example.com"


class Seen(NamedTuple):
    host: str
    method: str
    target: str
    headers: dict
    body: bytes


def reply(body=b"{}", status=200, **headers):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    lines = [f"HTTP/1.1 {status} X", f"Content-Length: {len(content)}"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode() + content


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_CONNECT(self):
        self.server.tunnels.append(self.path)
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.close_connection = True
        with (
            contextlib.suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as tunnel,
        ):
            _Handler(tunnel, self.client_address, self.server)

    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.seen.append(Seen(headers["host"], self.command, self.path, headers, body))
        answer = self.server.replies.pop(0) if self.server.replies else reply()
        if callable(answer):
            answer(self.wfile)
            self.close_connection = True
        else:
            self.wfile.write(answer)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_arguments):
        pass


class Loopback(ThreadingHTTPServer):
    """Queue raw replies, or functions that write one, in `replies`; read what arrived in `seen`."""

    def __init__(self, ca_file):
        super().__init__(("127.0.0.1", 0), _Handler)
        authority = trustme.CA()
        authority.cert_pem.write_to_path(ca_file)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        names = ("api.github.com", BLOB_HOST, "api.acme.ghe.com", SERVER_HOST, f"*.{SERVER_HOST}")
        authority.issue_cert(*names).configure_cert(self.tls)
        self.environment = {
            "https_proxy": f"http://127.0.0.1:{self.server_port}",
            "SSL_CERT_FILE": str(ca_file),
            "GH_TOKEN": TOKEN,
        }
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reset(self):
        self.replies, self.seen, self.tunnels = [], [], []
