"""Serves the tools of tiny_server.py over Streamable HTTP. A test appends this file to a copy of that one.

It is as strict about a client's headers as the specification lets a server be. Its arguments name its habits.
"""

import base64
import json
import queue
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.audit.tiny_server import TOOLS, answer

HABITS = set(sys.argv[1:])
SESSION, VERSION, STATELESS = "session-1", "2025-06-18", "2026-07-28"
CURRENT = threading.local()
ANSWERS, ANNOUNCEMENTS, HELD_BACK = queue.Queue(), queue.Queue(), queue.Queue()


def ask(method, params):
    CURRENT.handler.event({"id": "question", "method": method, "params": params})
    return ANSWERS.get(timeout=5)


def plain(header):
    is_encoded = (header or "").startswith("=?base64?")
    return base64.b64decode(header[9:-2]).decode() if is_encoded else header


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        CURRENT.handler = self
        if "redirect" in HABITS and self.path == "/mcp":
            return self.head(307, location="/mcp/")
        if self.path.rstrip("/") != "/mcp":
            return self.head(404, b"No such page.")
        if complaint := self.complaint(message):
            return self.head(400, complaint.encode())
        if "method" not in message:
            ANSWERS.put(message)
        if "method" not in message or "id" not in message:
            return self.head(202)
        if "sse" in HABITS:
            self.head(200, kind="text/event-stream")
        response = {"id": message["id"], "result": answer(message["method"], message.get("params", {}))}
        if "resume" in HABITS and message["method"] == "tools/call":
            HELD_BACK.put(response)
            return self.wfile.write(b"id: 7\nretry: 1\ndata:\n\n")
        if "sse" in HABITS:
            return self.event(response)
        return self.head(200, json.dumps({"jsonrpc": "2.0", **response}).encode(), "application/json")

    def do_GET(self):
        if "sse" not in HABITS or self.complaint({}):
            return self.head(405)
        self.head(200, kind="text/event-stream")
        if self.headers["last-event-id"] == "7":
            return self.event(HELD_BACK.get())
        while True:
            self.event(ANNOUNCEMENTS.get())

    def complaint(self, message):
        method, params = message.get("method"), message.get("params", {})
        wanted = {"accept": "application/json, text/event-stream"}
        if "stateless" in HABITS:
            wanted |= {"mcp-protocol-version": STATELESS, "mcp-method": method, "mcp-session-id": None}
            if method == "tools/call":
                properties = TOOLS[params["name"]][1]["inputSchema"]["properties"]
                wanted["mcp-name"] = params["name"]
                for name, value in params["arguments"].items():
                    if header := properties[name].get("x-mcp-header"):
                        wanted[f"mcp-param-{header}"] = value
        elif method != "initialize":
            wanted |= {"mcp-protocol-version": VERSION, "mcp-session-id": SESSION}
        return " ".join(name for name, value in wanted.items() if plain(self.headers[name]) != value)

    def head(self, status, body=b"", kind="text/plain", **headers):
        self.send_response(status)
        headers |= {"content-type": kind} | ({} if "stateless" in HABITS else {"mcp-session-id": SESSION})
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def event(self, message):
        end = "\r" if "cr" in HABITS else "\r\n"
        lines = json.dumps({"jsonrpc": "2.0", **message}, indent=1).splitlines()
        text = end.join([": a comment", "event: message", *(f"data: {line}" for line in lines), "", ""])
        for start in range(0, len(text), 7):
            self.wfile.write(text[start : start + 7].encode())

    def log_message(self, *_):
        print("A request has come." * 500, flush=True)  # A pipe that nobody reads is soon full.


def serve():
    ThreadingHTTPServer(("127.0.0.1", 3000), Handler).serve_forever()
