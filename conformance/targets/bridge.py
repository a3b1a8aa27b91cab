"""Serves a Python guest over the line protocol: `python -m conformance.targets.bridge MODULE:ATTR`.

It adds to that protocol:

- The messages `cannot_load` and `fault` tell the parent what went wrong inside.
- The parent's key `watch` turns the probes' feedback on, and a new number there resets it. The child's keys
  `feedback` and `progress` carry what the probes have recorded.
- The message `pipeline` is followed by a pickled list of calls with their answers, which then run without
  waiting for the parent. Nothing is pickled in the other direction, since the parent does not trust a guest.
- In a pipeline, the message `echo` stands for a success whose output is the body of the last reply. The key
  `stops` says that the child has dropped the remaining calls.
"""

import faulthandler
import os
import pickle
import sys
from base64 import b64decode
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import msgspec
from msgspec.structs import asdict

from conformance.core.allocator import keep_freed_memory
from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.jsonvalue import Json, dump
from conformance.core.messages import (
    NOT_FOUND,
    Answer,
    Description,
    Failure,
    HostFailure,
    Outcome,
    Reply,
    Request,
    Success,
)
from conformance.targets import wire
from conformance.targets.connection_watch import log_line
from conformance.targets.framing import encode_line
from conformance.targets.in_process import InProcessGuest, load_guest
from conformance.targets.probes.recorder import RECORDER
from conformance.targets.socket_guard import GUARD

_LONG_BODY_BYTES = 1000
_MESSAGE_TYPES = {Success: "success", Failure: "failure", Description: "describe"}

CallAhead = tuple[str, str | None, tuple[Answer, ...]]
"""A call's params and context, and the answers to its requests."""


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

    def read_pipeline(self) -> list[CallAhead]:
        calls: list[CallAhead] = pickle.load(self._input)
        return calls

    def report(self, request: Request) -> None:
        self.write({"type": "http_request", **asdict(request)})

    def ask(self, request: Request) -> Answer:
        self.report(request)
        answer = self.read() or sys.exit()
        if answer["type"] == "http_failure":
            return msgspec.convert(answer, HostFailure)
        body = answer["body"].encode() if "body" in answer else b64decode(answer["body_base64"])
        return Reply(answer["status"], body, answer["headers"])


def _message_of(call: Callable[..., Outcome | Description], *arguments: object) -> dict[str, Json]:
    """Makes a call to the guest, and returns the message that says how it ended."""
    try:
        result = call(*arguments)
        message = {"type": _MESSAGE_TYPES[type(result)], **asdict(result)}
    except ImplementationFault as fault:
        print(fault.log, file=sys.stderr)
        message = {"type": "fault", "cause": fault.cause, "detail": fault.detail}
    if feedback := RECORDER.take_feedback():
        message["feedback"] = dump(feedback)
    if progress := RECORDER.take_progress():
        message["progress"] = progress
    return message


def _run_ahead(guest: InProcessGuest, call: CallAhead, channel: ParentChannel) -> dict[str, Json]:
    params, context, answers = call
    remaining = iter(answers)
    last: Answer = NOT_FOUND

    def provider(request: Request) -> Answer:
        nonlocal last
        channel.report(request)  # This cannot wait until the end of the call, because the guest may hang.
        return (last := next(remaining, NOT_FOUND))

    message = _message_of(guest.execute, params, context, provider)
    if (
        isinstance(last, Reply)
        and len(last.body) > _LONG_BODY_BYTES
        and message.get("output", "").encode() == last.body
    ):
        message |= {"type": "echo", "output": ""}
    return message


def _run_pipeline(guest: InProcessGuest, channel: ParentChannel) -> None:
    """Stops after a fault, an attempt to connect or a new program, so that the right call is blamed."""
    refusals = GUARD.refusals
    for call in channel.read_pipeline():
        message = _run_ahead(guest, call, channel)
        if message["type"] == "fault" or GUARD.refusals > refusals or GUARD.has_started_a_program:
            channel.write(message | {"stops": True})
            return
        channel.write(message)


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
        if message["type"] == "hello":
            channel.write({**wire.HELLO, "name": spec, "version": ""})
            continue
        if message.get("watch", 0) != watch:
            RECORDER.set_feedback(False)
            RECORDER.set_feedback(bool(watch := message.get("watch", 0)))
        if message["type"] == "pipeline":
            _run_pipeline(guest, channel)
        elif message["type"] == "describe":
            channel.write(_message_of(guest.describe))
        else:
            channel.write(_message_of(guest.execute, message["params"], message["context"], channel.ask))
    sys.exit()


if __name__ == "__main__":
    main(sys.argv[1])
