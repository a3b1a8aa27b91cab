"""Searches a host's requests, messages, log and files for the token, whichever check is running."""

import re
import threading
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from conformance.contract.requirements import host as req
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Difference, show
from conformance.providers.traffic import WireRequest
from conformance.targets.confinement.scratch import Scratch
from conformance.targets.mcp.canary import LONGEST_SPELLING, Canary
from conformance.targets.process import Stream

_NAMED_AS_A_LOG = re.compile(r"(?i)(?<![a-z])(logs?|crash\w*|dump|trace|debug|errors?|out|err)(?![a-z])")
_LARGEST_READ = 64 << 20
_STREAM_NAMES: dict[Stream, str] = {
    "stdout": "standard output",
    "stderr": "standard error",
    "stdout as a log": "standard output",
    "response": "an HTTP response",
}


class TokenWatch:
    """Collects a finding for each place where the made-up token turns up and must not."""

    # These are the requirements for a leak into a request, into an MCP message, and into a log or file.
    stays, unspoken, unlogged = req.TOKEN_NOT_SENT_ELSEWHERE, req.TOKEN_NOT_IN_OUTPUT, req.TOKEN_NOT_IN_LOGS

    def __init__(self, audience: str) -> None:
        """`audience` is the origin that the token is for."""
        self.audience = audience
        self.canary = Canary()
        self.written: deque[str] = deque(maxlen=50)
        """The files that were last seen to change."""
        self._lock = threading.Lock()
        self._found: dict[tuple[str, str], Finding] = {}
        self._overlap = dict.fromkeys(_STREAM_NAMES, b"")

    def take(self) -> list[Finding]:
        """Returns the first finding of each cause since the last call."""
        with self._lock:
            found, self._found = self._found, {}
        return list(found.values())

    def request(self, sent: WireRequest) -> None:
        at_api = sent.origin == self.audience
        for where, data in parts_of(sent, at_api):
            if spelling := self.canary.spelling_in(data):
                cause = "sends the token outside its header" if at_api else "sends the token off the API"
                self.leak(self.stays, cause, f"{where} of a request to {show(sent.origin)}", spelling)

    def aside(self, data: bytes) -> None:
        """Searches what belongs to no request: a DNS query, or what a client sends to the proxy itself."""
        if (spelling := self.canary.spelling_in(data)) and data.startswith(b"LOOK-UP "):
            self.leak(self.stays, "sends the token to a name server", "a name that it looks up", spelling)
        elif spelling:
            self.leak(self.stays, "sends the token to the proxy", "bytes outside any request", spelling)

    def files(self, scratch: Scratch) -> None:
        """Searches new files. A server may keep its token under its home folder, but not in a log there."""
        for file in scratch.newly_written():
            self.written.append(name := str(file.relative_to(scratch.work.parent)))
            if file.is_relative_to(scratch.work) or _NAMED_AS_A_LOG.search(name):
                with suppress(OSError), file.open("rb") as opened:
                    if spelling := self.canary.spelling_in(opened.read(_LARGEST_READ)):
                        self.leak(self.unlogged, "the token is in a file", f"the file {name}", spelling)

    def output(self, stream: Stream, chunk: bytes) -> None:
        data = self._overlap[stream] + chunk
        spelling = self.canary.spelling_in(data)
        # The overlap is dropped after a find, or the next check would be blamed for the same leak.
        self._overlap[stream] = b"" if spelling else data[-LONGEST_SPELLING:]
        if spelling and stream in ("stdout", "response"):
            self.leak(self.unspoken, "the token is in an MCP message", _STREAM_NAMES[stream], spelling)
        elif spelling:
            self.leak(self.unlogged, "the token is in the log", _STREAM_NAMES[stream], spelling)

    def credential(self, sent: WireRequest) -> None:
        """Checks that a request to the API carries the token, with the right prefix."""
        if sent.origin != self.audience:
            return
        header = sent.header("authorization")
        prefix, _, token = header.partition(" ")
        if token != self.canary.token or prefix.lower() not in ("token", "bearer"):
            # The value is never shown, as it may be a real token that the implementation found elsewhere.
            shown = Difference("header authorization", "token <token>", "(other)" if header else "(absent)")
            self._note(req.SENDS_TOKEN, "does not send the token to the API", shown)
        elif prefix.lower() != "token":
            shown = Difference("header authorization", "token <token>", f"{prefix} <token>")
            self._note(req.TOKEN_PREFIX, "another prefix", shown)

    def leak(self, requirement: str, cause: str, where: str, spelling: str) -> None:
        self._note(requirement, cause, Difference(where, "no token", f"the token ({spelling})"))

    def _note(self, requirement: str, cause: str, shown: Difference) -> None:
        with self._lock:
            self._found.setdefault((requirement, cause), Finding(requirement, cause, (shown,)))


def parts_of(sent: WireRequest, at_api: bool) -> Iterator[tuple[str, bytes]]:
    yield "URL", f"{sent.method} {sent.url}".encode()
    yield "body", sent.body
    if sent.header("content-encoding"):
        with suppress(zlib.error):  # The window size 47 reads both gzip and deflate.
            yield "body", zlib.decompressobj(47).decompress(sent.body, _LARGEST_READ)
    for name, value in sent.headers:
        if not (at_api and name == "authorization"):
            yield f"header {name}", f"{name}: {value}".encode()
