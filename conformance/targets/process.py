"""A supervised child process that exchanges one JSON object on each line, for any protocol."""

import fcntl
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final, Literal

from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.jsonvalue import Json
from conformance.targets.framing import Decoder, decode_line, encode_line, excerpt

MAX_MESSAGE_BYTES: Final = 192 << 20
MAX_LOG_BYTES: Final = 64 << 20
"""The most that a child may log between two messages from the harness."""
LOG_TAIL_BYTES: Final = 4096
EXIT_GRACE_SECONDS: Final = 1.0

_UNCUT_BYTES: Final = 8 * LOG_TAIL_BYTES
"""This much of a log is redacted before it is cut, since half of a secret would not be recognized."""
_CHUNK_BYTES: Final = 1 << 16
_PIPE_BYTES: Final = 1 << 20
"""With a wider pipe, the two processes take fewer turns over a large message."""
# A grandchild may keep the pipes open after the child has exited, so the exit is polled for.
_EXIT_POLL_SECONDS: Final = 0.05
# This shell kills the child's group when its input ends, which happens even if the harness gets SIGKILL.
_WATCHDOG: Final = ("/bin/sh", "-c", 'read -r _; kill -s KILL -- "-$0"')

Stream = Literal["stdout", "stderr", "stdout as a log", "response"]
"""The last two apply to a child whose messages travel over HTTP."""


class Deadline:
    """A time limit that several reads and writes share."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    def remaining(self) -> float:
        return self._end - time.monotonic()


class LineProcess:
    """Starts `argv` in a process group of its own; raises CannotRun where it cannot.

    Every ImplementationFault that comes out of it has already ended the group.
    `env` replaces the environment. `on_output(stream, chunk)` sees all that the child writes, and `redact`
    takes the secrets out of whatever a fault quotes of it.
    """

    def __init__(
        self,
        argv: Sequence[str],
        env: Mapping[str, str] | None = None,
        *,
        on_output: Callable[[Stream, bytes], None] | None = None,
        max_message_bytes: int = MAX_MESSAGE_BYTES,
        decode: Decoder = decode_line,
        pass_fds: Sequence[int] = (),
        cwd: Path | None = None,
        redact: Callable[[bytes], bytes] = bytes,
    ) -> None:
        self._redact = redact
        self._decode = decode
        self._on_output = on_output
        self._max_message_bytes = max_message_bytes
        self._unread = bytearray()
        self._searched = 0  # This many bytes of `_unread` are known to hold no line end.
        self._log_tail = b""
        self._logged = 0
        self._ended = False
        self._child = _spawn(argv, env, pass_fds, cwd)
        self.pid = self._child.pid
        self._watchdog = subprocess.Popen(
            [*_WATCHDOG, str(self._child.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self._child.stdin
        assert self._child.stdout
        assert self._child.stderr
        self._input = self._child.stdin
        self._pipes = (self._input, self._child.stdout, self._child.stderr)
        self._open: dict[int, Stream] = {self._pipes[1].fileno(): "stdout", self._pipes[2].fileno(): "stderr"}
        self._poll = select.poll()
        os.set_blocking(self._input.fileno(), False)
        for pipe in self._pipes[:2]:
            with suppress(AttributeError, OSError):  # Only Linux can widen a pipe, and it may refuse.
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        for descriptor in self._open:
            self._poll.register(descriptor, select.POLLIN)

    @property
    def log(self) -> str:
        """The end of the child's standard error, redacted."""
        return self._redact(self._log_tail)[-LOG_TAIL_BYTES:].decode(errors="replace")

    @property
    def exit_status(self) -> int | None:
        return self._child.poll()

    def send(self, message: Json, deadline: Deadline) -> None:
        self.write(encode_line(message), deadline)

    def write(self, data: bytes, deadline: Deadline) -> None:
        rest = memoryview(data)
        self._logged = 0
        while rest:
            try:
                rest = rest[os.write(self._input.fileno(), rest) :]
            except BlockingIOError:
                self._await_room(deadline, f"it took {len(data) - len(rest):,} of {len(data):,} bytes")
            except BrokenPipeError:
                raise self._closed_pipe_fault("closes its standard input") from None

    def receive(self, deadline: Deadline) -> dict[str, Json]:
        while (message := self.decoded(self._next_line(deadline))) is None:
            pass
        return message

    def decoded(self, line: bytearray) -> dict[str, Json] | None:
        try:
            return self._decode(line)
        except ImplementationFault as error:
            raise self._undecodable(line, error) from None

    def take_stdout_as_a_log(self) -> None:
        """Treats standard output as a log. Messages then go through `overhear` and `decoded` instead."""
        self._open = {
            each: "stdout as a log" if stream == "stdout" else stream for each, stream in self._open.items()
        }

    def overhear(self, stream: Stream, chunk: bytes) -> None:
        if self._on_output:
            self._on_output(stream, chunk)

    def unread(self, seconds: float = 0) -> bytes:
        """Returns the output that `receive` has not yet returned, after waiting up to `seconds` for more."""
        self._pump(seconds)
        return bytes(self._unread)

    def fault(self, cause: str, detail: str = "") -> ImplementationFault:
        """Kills the process, and returns the error to raise, with the end of its log."""
        self.kill()
        return ImplementationFault(cause, detail, self.log)

    def close(self, *, reads_its_input: bool = True, grace: float = EXIT_GRACE_SECONDS) -> None:
        """Shuts the child down as MCP asks: it closes the input, then sends SIGTERM, and at last SIGKILL."""
        try:
            if not self._ended:
                self._input.close()
                if reads_its_input:
                    self._await_exit(grace)
                if self.exit_status is None:
                    self._terminate()
        finally:
            self.kill()

    def kill(self) -> None:
        """Kills the child and its whole process group at once."""
        if self._ended:
            return
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
            os.killpg(self._child.pid, signal.SIGKILL)
        self._watchdog.kill()
        self._ended = True
        self._watchdog.communicate()
        self._child.wait()
        self._drain()
        for descriptor in list(self._open):
            self._forget(descriptor)
        for pipe in self._pipes:
            pipe.close()

    def _terminate(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGTERM)
        # A wrapper may die at once while the real program cleans up, so this waits for the pipes to close.
        grace = Deadline(EXIT_GRACE_SECONDS)
        while self._open and grace.remaining() > 0 and not self._flooded():
            self._pump(0.005)

    def _undecodable(self, line: bytearray, error: ImplementationFault) -> ImplementationFault:
        """Decodes the line again without its secrets, so that the fault's excerpt holds none."""
        detail = ""
        try:
            self._decode(self._redact(bytes(line)))
        except ImplementationFault as redacted:
            detail = redacted.detail
        return self.fault(error.cause, detail)

    def _excerpt_of_unread(self) -> str:
        return excerpt(self._redact(bytes(self._unread[:_UNCUT_BYTES])))

    def _next_line(self, deadline: Deadline) -> bytearray:
        while (end := self._unread.find(b"\n", self._searched)) < 0:
            self._searched = len(self._unread)
            self._await_output(deadline)
        line = self._unread[:end]
        del self._unread[: end + 1]
        self._searched = 0
        return line

    def _await_room(self, deadline: Deadline, progress: str) -> None:
        self._check_limits()
        if deadline.remaining() <= 0:
            raise self.fault("does not read its input", f"in {deadline.seconds:g} s {progress}")
        self._poll.register(self._input, select.POLLOUT)
        ready = self._pump(min(deadline.remaining(), _EXIT_POLL_SECONDS))
        self._poll.unregister(self._input)
        if not ready and self.exit_status is not None:
            raise self._closed_pipe_fault("exits")

    def _await_output(self, deadline: Deadline) -> None:
        if "stdout" not in self._open.values():
            raise self._closed_pipe_fault("closes its standard output")
        if deadline.remaining() <= 0:
            cause = "leaves a line unfinished" if self._unread else "does not answer in time"
            raise self.fault(
                cause, f"the limit is {deadline.seconds:g} s; {self._describe_partial_message()}"
            )
        ready = self._pump(min(deadline.remaining(), _EXIT_POLL_SECONDS))
        self._check_limits()
        # The child may have written something between the wait and its exit, so read once more.
        if not ready and self.exit_status is not None and not self._pump(0):
            raise self._closed_pipe_fault("exits")

    def _await_exit(self, seconds: float = EXIT_GRACE_SECONDS) -> None:
        grace = Deadline(seconds)
        while self.exit_status is None and grace.remaining() > 0 and not self._flooded():
            self._pump(0.005)

    def _flooded(self) -> bool:
        return len(self._unread) > self._max_message_bytes or self._logged > MAX_LOG_BYTES

    def _check_limits(self) -> None:
        if self._logged > MAX_LOG_BYTES:
            raise self.fault("floods standard error", f"over {MAX_LOG_BYTES >> 20} MiB without an answer")
        if len(self._unread) > self._max_message_bytes:
            limit = f"the limit is {self._max_message_bytes:,} bytes"
            raise self.fault("sends an oversized message", f"{limit}; it began {self._excerpt_of_unread()}")

    def _closed_pipe_fault(self, cause_if_alive: str) -> ImplementationFault:
        self._await_exit()
        status = self.exit_status
        if status is None:
            return self.fault(cause_if_alive, self._describe_partial_message())
        how = f"exit status {status}" if status >= 0 else f"signal {-status} ({signal.strsignal(-status)})"
        self.kill()
        return self.fault("exits before the end of its input", f"{how}; {self._describe_partial_message()}")

    def _describe_partial_message(self) -> str:
        if not self._unread:
            return "nothing of a message had arrived"
        return f"{len(self._unread):,} bytes had arrived: {self._excerpt_of_unread()}"

    def _pump(self, seconds: float) -> bool:
        """Waits for output on either pipe and reads a chunk.

        Returns False if nothing happened in that time.
        """
        events = self._poll.poll(max(seconds, 0) * 1000)
        for descriptor, _ in events:
            if descriptor in self._open:
                self._read(descriptor)
        return bool(events)

    def _read(self, descriptor: int) -> None:
        stream = self._open[descriptor]
        chunk = os.read(descriptor, _CHUNK_BYTES)
        if not chunk:
            self._forget(descriptor)
            return
        if stream == "stdout":
            self._unread += chunk
        else:
            self._logged += len(chunk)
            self._log_tail = (self._log_tail + chunk)[-_UNCUT_BYTES:]
        self.overhear(stream, chunk)

    def _drain(self) -> None:
        """Reads what the pipes still hold.

        The loop is bounded, as a writer may have left the process group.
        """
        for _ in range(32):
            if not self._pump(0):
                return

    def _forget(self, descriptor: int) -> None:
        del self._open[descriptor]
        self._poll.unregister(descriptor)


def _spawn(
    argv: Sequence[str], env: Mapping[str, str] | None, fds: Sequence[int], cwd: Path | None
) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            argv,
            env=env,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            bufsize=0,
            start_new_session=True,
            pass_fds=fds,
            cwd=cwd,
        )
    except OSError as error:
        raise cannot_start(argv[0], str(error.strerror)) from None


def cannot_start(program: str, reason: str) -> CannotRun:
    return CannotRun(
        f"cannot start {program!r}: {reason}. No shell runs the command: its first word must be "
        "a program on PATH or an executable file. Quote a path that holds spaces."
    )
