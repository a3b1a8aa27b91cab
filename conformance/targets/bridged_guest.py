"""The harness's side of bridge.py, which runs a Python guest in a child process."""

import os
import pickle
import sys
from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import Final

import msgspec

from conformance.core.cases import Case
from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.feedback import Feedback, Progress
from conformance.core.jsonvalue import Json
from conformance.core.messages import Outcome, Provider, Reply, Success
from conformance.targets import wire
from conformance.targets.bridge import CallAhead
from conformance.targets.coverage_tools import CoverageRelay
from conformance.targets.framing import encode_line
from conformance.targets.in_process import split_spec
from conformance.targets.line_guest import LineGuest
from conformance.targets.network import why_shared
from conformance.targets.process import Deadline, LineProcess

MAX_CALLS_AHEAD: Final = 64
MAX_BYTES_AHEAD: Final = 1 << 18
"""A pipeline takes no further call once it holds this much, so that the child's output stays small too."""


class BridgedGuest(LineGuest):
    """A Python guest in a child process, where a hang, an exit or a print cannot hurt the harness."""

    def __init__(self, spec: str, timeout: float) -> None:
        split_spec(spec)
        # The child finds what this process would, such as the folders that pytest has added.
        env = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self._relay = CoverageRelay()
        argv = [sys.executable, "-P", *self._relay.python_options(), "-m", "conformance.targets.bridge", spec]
        super().__init__(argv, timeout, env, private_network=not why_shared())
        # A second hello would reveal stray output, but this guest cannot write to the bridge's channel.
        self.repeats_hello = False
        self._feedback_round = 0
        """Each time that feedback is turned on has a number, by which the child knows to start afresh."""
        self._wants_feedback = False
        self._feedback: Feedback | None = None
        self._progress: list[Progress] = []
        self._most_calls_ahead = MAX_CALLS_AHEAD
        """It drops to 1 once the guest tries to connect or starts a program, to blame the right call."""
        self._ahead: deque[CallAhead] = deque()
        """The calls of the pipeline that `execute` has yet to take, whether or not they have been sent."""
        self._is_pipeline_sent = False
        self._calls_since_network_check = 0
        """How many calls have ended since the kernel's count of connections was last read."""

    @property
    def is_empty(self) -> bool:
        return not self._ahead

    def queue(self, cases: Iterable[Case]) -> None:
        self._ahead, self._is_pipeline_sent, size = deque(), False, 0
        for case in islice(cases, self._most_calls_ahead):
            if size > MAX_BYTES_AHEAD or not wire.can_be_sent(case.params, case.context):
                break
            size += case.size
            self._ahead.append((case.params, case.context, case.answers))

    def close(self) -> None:
        self._ahead = deque()
        super().close()
        self._relay.collect()

    def set_feedback(self, is_on: bool) -> None:
        self._feedback_round += is_on
        self._wants_feedback, self._feedback = is_on, None

    def take_feedback(self) -> Feedback | None:
        feedback, self._feedback = self._feedback, None
        return feedback

    def take_progress(self) -> list[Progress]:
        progress, self._progress = self._progress, []
        return progress

    def _execute(self, params: str, context: str | None, provider: Provider) -> Outcome:
        if not self._ahead:
            return super()._execute(params, context, provider)
        try:
            if self._ahead[0][:2] != (params, context):
                raise RuntimeError("this call is not the next one in the pipeline")
            if not self._is_pipeline_sent:
                self._send_the_pipeline()
            return self._take_from_the_pipeline(provider)
        except BaseException as error:
            self._ahead, self._calls_since_network_check = deque(), 0
            self._kill_after(error)
            raise

    def _send_the_pipeline(self) -> None:
        self._is_pipeline_sent = True
        with self._running() as process:
            opening = self._with_feedback_round({"type": "pipeline"})
            process.write(encode_line(opening) + pickle.dumps(list(self._ahead)), Deadline(self._timeout))

    def _take_from_the_pipeline(self, provider: Provider) -> Outcome:
        self._ahead.popleft()
        assert self._process
        process, deadline, answer = self._process, Deadline(self._timeout), None
        while (message := self._receive(process, deadline)).get("type") == "http_request":
            answer = provider(wire.read_request(message))  # The child has this answer already.
        if message.get("stops"):
            self._most_calls_ahead, self._ahead, self._calls_since_network_check = 1, deque(), 0
        if not self._ahead:
            self._confirm_end(process, deadline)
        if message.get("type") == "echo" and isinstance(answer, Reply):
            return Success(answer.body.decode())
        return wire.read_outcome(message)

    def _attempt_since_start(self) -> str | None:
        """Reports an attempt to connect only once the pipeline is empty, since the child runs ahead."""
        if self._ahead:
            self._calls_since_network_check += 1
            return None
        earlier, self._calls_since_network_check = self._calls_since_network_check, 0
        attempt = super()._attempt_since_start()
        # The child stops after a call whose attempt it can see, but it cannot see those of native code.
        return (
            f"{attempt}, in this call or one of the {earlier} before it" if attempt and earlier else attempt
        )

    def _ask(self, process: LineProcess, message: dict[str, Json], deadline: Deadline) -> dict[str, Json]:
        if message["type"] == "execute":
            message = self._with_feedback_round(message)
        return super()._ask(process, message, deadline)

    def _with_feedback_round(self, message: dict[str, Json]) -> dict[str, Json]:
        return message | {"watch": self._feedback_round} if self._wants_feedback else message

    def _receive(self, process: LineProcess, deadline: Deadline) -> dict[str, Json]:
        answer = super()._receive(process, deadline)
        if answer.get("type") == "cannot_load":
            raise CannotRun(answer["reason"])
        if answer.get("type") == "fault":
            raise ImplementationFault(answer["cause"], answer["detail"])
        return answer

    def _take_own_keys(self, answer: dict[str, Json]) -> None:
        if "feedback" in answer:
            self._feedback = msgspec.json.decode(answer.pop("feedback"), type=Feedback)
        if "progress" in answer:
            self._progress += msgspec.convert(answer.pop("progress"), list[Progress])
