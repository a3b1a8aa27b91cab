"""A stand-in for a tiny part of GitHub, on loopback, for docs/tutorials/use-ghtools.md.

`eval "$(python stand_in.py)"` starts it in the background, and sets API_URL and STAND_IN_PID. It has the
one repository octo/demo, and plays a user who may open issues there but may not label them.
"""

import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

ISSUES = [{"number": 1, "title": "Write a README", "state": "open", "labels": []}]


class GitHub(BaseHTTPRequestHandler):
    def do_GET(self):
        bodies = {
            "/user": {"login": "mona", "type": "User"},
            "/repos/octo/demo": {"full_name": "octo/demo", "default_branch": "main"},
            "/repos/octo/demo/issues": ISSUES[::-1],
        }
        self.reply(200, bodies.get(urlsplit(self.path).path))

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        issue = None
        if self.path == "/repos/octo/demo/issues":
            issue = {"number": len(ISSUES) + 1, "title": asked["title"], "state": "open", "labels": []}
            ISSUES.append(issue)
        self.reply(201, issue)

    def refuse(self):
        self.reply(404, None)

    do_PATCH = do_PUT = do_DELETE = refuse

    def reply(self, status, body):
        self.send_response(404 if body is None else status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        missing = {"message": "The stand-in does not have this"}
        self.wfile.write(json.dumps(missing if body is None else body).encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), GitHub)
    if child := os.fork():
        print(f"export API_URL=http://127.0.0.1:{server.server_port} STAND_IN_PID={child}")
    else:
        os.close(1)  # The shell's $(...) waits until standard output is closed.
        server.serve_forever()
