"""Serves a Python guest over the line protocol: `python -m conformance.targets.bridge MODULE:ATTR`.

Two messages of its own tell the parent what went wrong inside: `cannot_load` and `fault`. The keys `watch`,
`feedback` and `progress` carry what the probes in the guest have noted.
"""

import faulthandler
import os
import sys
from base64 import b64decode
from pathlib import Path
from typing import NoReturn

import msgspec
from msgspec.structs import asdict

from conformance.core.allocator import keep_freed_memory
from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.jsonvalue import Json
from conformance.core.messages import Answer, HostFailure, Reply, Request, Success
from conformance.targets import wire
from conformance.targets.connection_watch import log_line
from conformance.targets.framing import encode_line
from conformance.targets.in_process import InProcessGuest, load_guest
from conformance.targets.probes.recorder import RECORDER
from conformance.targets.socket_guard import GUARD


class ParentChannel:
    """Talks to the harness over the original standard input and output, which it hides from the guest.

    What the guest prints goes to standard error, and what it reads is empty.
    """

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def read(self) -> Json:
        """Returns the next message, or None at the end of input."""
        line = self._input.readline()
        return msgspec.json.decode(line) if line else None

    def write(self, message: Json) -> None:
        sys.stderr.flush()
        self._output.write(encode_line(message))
        self._output.flush()

    def provide(self, request: Request) -> Answer:
        self.write({"type": "http_request", **asdict(request)})
        answer = self.read() or sys.exit()
        if answer["type"] == "http_failure":
            return msgspec.convert(answer, HostFailure)
        body = answer["body"].encode() if "body" in answer else b64decode(answer["body_base64"])
        return Reply(answer["status"], body, answer["headers"])


def _answer(guest: InProcessGuest, spec: str, message: Json, channel: ParentChannel) -> Json:
    if message["type"] == "hello":
        return {**wire.HELLO, "name": spec, "version": ""}
    if message["type"] == "describe":
        return {"type": "describe", **asdict(guest.describe())}
    outcome = guest.execute(message["params"], message["context"], channel.provide)
    return {"type": "success" if isinstance(outcome, Success) else "failure", **asdict(outcome)}


def _with_probes(answer: Json) -> Json:
    if feedback := RECORDER.take_feedback():
        answer["feedback"] = feedback
    if progress := RECORDER.take_progress():
        answer["progress"] = progress
    return answer


def main(spec: str) -> NoReturn:
    channel = ParentChannel()
    faulthandler.enable()
    keep_freed_memory()
    log = os.dup(2)  # The guest may redirect its own standard error.
    GUARD.guard_process(lambda attempt: os.write(log, log_line(attempt)))
    sys.path.insert(0, str(Path.cwd()))
    try:
        guest = InProcessGuest(load_guest(spec))
    except CannotRun as error:
        channel.read()
        channel.write({"type": "cannot_load", "reason": str(error)})
        sys.exit(2)
    watch = 0
    while message := channel.read():
        if message["type"] == "execute" and message.get("watch", 0) != watch:
            RECORDER.set_feedback(False)
            RECORDER.set_feedback(bool(watch := message.get("watch", 0)))
        try:
            answer = _answer(guest, spec, message, channel)
        except ImplementationFault as fault:
            print(fault.log, file=sys.stderr)
            answer = {"type": "fault", "cause": fault.cause, "detail": fault.detail}
        channel.write(answer if message["type"] == "hello" else _with_probes(answer))
    sys.exit()


if __name__ == "__main__":
    main(sys.argv[1])
