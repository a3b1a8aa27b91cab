"""A package index and an npm registry on loopback, with one small package each."""

import hashlib
import io
import json
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from conformance.suites.recordings.pins import Pin

# An in-tree backend with no requirements, so that pip needs nothing more from the index.
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import os, pathlib

def prepare_metadata_for_build_wheel(folder, config_settings=None):
    pathlib.Path(os.environ["BACKEND_RAN"]).touch()
    info = pathlib.Path(folder, "tapes-1.0.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\\nName: tapes\\nVersion: 1.0\\n")
    return info.name
"""


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def pin_for(content, client="npm", file="tapes.tgz", release="1.0.0"):
    return Pin(client, "tapes", release, file, 0.1, hashlib.sha256(content).hexdigest())


SDIST = archive({"tapes-1.0/pyproject.toml": PYPROJECT, "tapes-1.0/backend.py": BACKEND})
TARBALL = archive({"package/package.json": '{"name": "tapes", "version": "1.0.0"}'})
PINS = {"pip": pin_for(SDIST, "pip", "tapes-1.0.tar.gz", "1.0"), "npm": pin_for(TARBALL)}
CONTENT = {"pip": SDIST, "npm": TARBALL}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        media_type, body = self.server.pages.get(self.path, ("application/json", b"{}"))
        self.send_response(200 if self.path in self.server.pages else 404)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serve():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        release = {"name": "tapes", "version": "1.0.0", "dist": {"tarball": f"{server.url}/tapes.tgz"}}
        packument = {"name": "tapes", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": release}}
        server.asked = []
        server.pages = {
            "/simple/tapes/": (
                "text/html",
                b'<!DOCTYPE html><a href="/tapes-1.0.tar.gz">tapes-1.0.tar.gz</a>',
            ),
            "/tapes-1.0.tar.gz": ("application/octet-stream", SDIST),
            "/tapes": ("application/json", json.dumps(packument).encode()),
            "/tapes.tgz": ("application/octet-stream", TARBALL),
        }
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
