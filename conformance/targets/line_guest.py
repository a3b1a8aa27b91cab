"""A guest that is a child process and speaks the line protocol."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Final, Literal

from conformance.core.errors import CannotRun, ImplementationFault, NotApplicable
from conformance.core.jsonvalue import Json, dump
from conformance.core.messages import Description, Outcome, Provider
from conformance.targets import wire
from conformance.targets.connection_watch import ConnectionWatch, watched
from conformance.targets.coverage_tools import writes_coverage
from conformance.targets.framing import excerpt
from conformance.targets.network import SHARE_VARIABLE
from conformance.targets.process import EXIT_GRACE_SECONDS, Deadline, LineProcess

MAX_MESSAGE_BYTES: Final = 64 << 20
MIN_START_SECONDS: Final = 5.0
"""A runtime needs time to start, however short the limit of a call is."""

_SECOND_HELLO_SECONDS: Final = 2.0
_COVERAGE_SECONDS: Final = 30.0
"""A program that is killed while it writes its coverage data loses all of it."""
_START_ATTEMPTS: Final = 2
_HANDSHAKE_HINT: Final = (
    'It must answer the line {"type":"hello","protocol":1} with a hello of its own, end that with a '
    "line feed, and flush; `ghconform smoke`, with the same target, shows the exchange."
)

Trace = Callable[[Literal["sent", "received"], dict[str, Json]], None]


class LineGuest:
    """A guest in a child process, which is started on first use and again after each fault."""

    def __init__(
        self,
        argv: Sequence[str],
        timeout: float,
        env: Mapping[str, str] | None = None,
        *,
        private_network: bool = False,
        launcher: str | None = None,
    ) -> None:
        """`launcher` names a program in the command, such as npx, that may use the network as it starts."""
        self.trace: Trace | None = None
        self.hello: wire.Hello | None = None
        self.repeats_hello: bool | None = None
        """Whether the guest answers a second hello. If so, one is sent to mark the end of each call."""
        self._argv = argv
        self._timeout = timeout
        self._exit_seconds = _COVERAGE_SECONDS if writes_coverage(argv) else EXIT_GRACE_SECONDS
        self._env = env
        self._private_network = private_network
        self._launcher = launcher
        self._process: LineProcess | None = None
        self._watch: ConnectionWatch | None = None
        self._attempt_at_start: str | None = None
        self._failed_starts: list[ImplementationFault] = []
        self._unreported: ImplementationFault | None = None

    def start(self) -> ImplementationFault | None:
        """Starts the process early. If that fails, the first call raises the fault that this returns."""
        try:
            with self._running():
                return None
        except ImplementationFault as fault:
            self._unreported = fault
            return fault

    def execute(self, params: str, context: str | None, provider: Provider) -> Outcome:
        return watched(lambda: self._execute(params, context, provider), self._take_attempt)

    def describe(self) -> Description:
        return watched(self._describe, self._take_attempt)

    def attempt_at_exit(self) -> str | None:
        """Lets the process exit, and describes any attempt to reach the network that it makes meanwhile."""
        try:
            if self._process:
                self._process.close(grace=self._exit_seconds)
            return self._take_attempt()
        finally:
            self.close()

    def close(self) -> None:
        process, self._process = self._process, None
        try:
            if process:
                process.close(grace=self._exit_seconds)
        finally:
            self._end_watch()

    def _end_watch(self) -> None:
        watch, self._watch = self._watch, None
        if watch:
            watch.close()

    def _take_attempt(self) -> str | None:
        at_start, self._attempt_at_start = self._attempt_at_start, None
        since = self._attempt_since_start()
        return at_start or since

    def _attempt_since_start(self) -> str | None:
        return self._watch.take_attempt() if self._watch else None

    def _execute(self, params: str, context: str | None, provider: Provider) -> Outcome:
        call = {"type": "execute", "params": params, "context": context}
        if not wire.can_be_sent(params, context):
            raise NotApplicable("a line of UTF-8 cannot carry an unescaped lone surrogate")
        with self._running() as process:
            deadline = Deadline(self._timeout)
            message = self._ask(process, call, deadline)
            while message.get("type") == "http_request":
                answer = provider(wire.read_request(message))
                message = self._ask(process, wire.answer_as_message(answer), deadline)
            outcome = wire.read_outcome(message)
            self._confirm_end(process, deadline)
            return outcome

    def _describe(self) -> Description:
        with self._running() as process:
            deadline = Deadline(self._timeout)
            description = wire.read_description(self._ask(process, {"type": "describe"}, deadline))
            self._confirm_end(process, deadline)
            return description

    def _ask(self, process: LineProcess, message: dict[str, Json], deadline: Deadline) -> dict[str, Json]:
        if self.trace:
            self.trace("sent", message)
        process.send(message, deadline)
        return self._receive(process, deadline)

    def _receive(self, process: LineProcess, deadline: Deadline) -> dict[str, Json]:
        answer = process.receive(deadline)
        self._take_own_keys(answer)
        if self.trace:
            self.trace("received", answer)
        return answer

    def _take_own_keys(self, answer: dict[str, Json]) -> None:
        """Lets a subclass remove what its child adds to the protocol, before a transcript shows it."""

    @contextmanager
    def _running(self) -> Iterator[LineProcess]:
        """Yields a process that is ready for a call, and kills it if the call is cut short."""
        if fault := self._unreported:
            self._unreported = None
            raise fault
        try:
            process = self._process or self._launch()
            if stray := process.unread():
                raise ImplementationFault("writes between calls", excerpt(stray))
            yield process
        except BaseException as error:
            self._kill_after(error)
            raise

    def _kill_after(self, error: BaseException) -> None:
        if ended := self._process:
            self._process = None
            ended.kill()
            if isinstance(error, ImplementationFault):
                error.log = error.log or ended.log

    def _confirm_end(self, process: LineProcess, deadline: Deadline) -> None:
        """Raises if the guest wrote more after its answer. Any such output comes before the next hello."""
        stray = process.unread()
        if not stray and self.repeats_hello:
            process.send(wire.HELLO, deadline)
            message = process.receive(deadline)
            stray = b"" if message.get("type") == "hello" else dump(message).encode()
        if stray:
            raise ImplementationFault("writes after the end of a call", excerpt(stray))

    def _launch(self) -> LineProcess:
        if self.hello is None and len(self._failed_starts) >= _START_ATTEMPTS:
            last = self._failed_starts[-1]
            raise ImplementationFault(last.cause, last.detail, last.log)
        self._end_watch()
        watch = self._watch = ConnectionWatch(self._argv, self._env, self._private_network, MAX_MESSAGE_BYTES)
        process = self._process = watch.process
        try:
            self._shake_hands(process)
        except ImplementationFault:
            self._note_start(watch.take_attempt(), has_started=False)
            raise
        self._note_start(watch.take_attempt(), has_started=True)
        if self.repeats_hello is None:
            self.repeats_hello = _answers_hello_again(process)
            if not self.repeats_hello:
                process.kill()
                return self._launch()
        return process

    def _note_start(self, attempt: str | None, *, has_started: bool) -> None:
        """Records a connection attempt during start-up, unless a launcher such as npx may have made it."""
        if attempt and not self._launcher:
            self._attempt_at_start = f"{attempt}, as it started"
        elif attempt and not has_started:
            raise CannotRun(
                f"the command did not start, and {self._launcher} seems to need the network, which a guest "
                "does not get. Build or install the guest first, and name the program itself. Or set "
                f"{SHARE_VARIABLE}=1, and the certificate will say that its connections were not watched."
            )

    def _shake_hands(self, process: LineProcess) -> None:
        deadline = Deadline(max(self._timeout, MIN_START_SECONDS))
        try:
            hello = wire.read_hello(self._ask(process, wire.HELLO, deadline))
        except ImplementationFault as error:
            detail = f"{error.detail.rstrip('.')}. {_HANDSHAKE_HINT}"
            self._failed_starts.append(process.fault(f"no handshake: {error.cause}", detail))
            raise self._failed_starts[-1] from None
        if hello.protocol != wire.PROTOCOL:
            raise CannotRun(
                f"the implementation speaks version {hello.protocol} of the line protocol; "
                f"this release speaks version {wire.PROTOCOL}"
            )
        self.hello = hello


def _answers_hello_again(process: LineProcess) -> bool:
    """The protocol does not demand a second hello, so a guest that gives none is not at fault."""
    deadline = Deadline(_SECOND_HELLO_SECONDS)
    try:
        process.send(wire.HELLO, deadline)
        return process.receive(deadline).get("type") == "hello"
    except ImplementationFault:
        return False
