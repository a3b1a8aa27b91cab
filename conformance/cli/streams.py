"""Keeps trouble with standard output and standard error away from a run and its reports."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast


class GuardedStream:
    """After a write has failed, it keeps the error and drops the rest."""

    def __init__(self, stream: TextIO | None, descriptor: int) -> None:
        self.error: OSError | None = None
        self._was_closed = stream is None
        if stream is None:  # The next file to be opened would take the number, and get the output.
            _lead_nowhere(descriptor)
            stream = open(descriptor, "w", closefd=False)  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        self._stream = stream

    def write(self, text: str) -> int:
        if self._was_closed and text:
            self.error = OSError(errno.EBADF, "it is closed")
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError as error:
            self.error = self.error or error
            with suppress(OSError):
                _lead_nowhere(self._stream.fileno())  # or the flush at exit fails too


def _lead_nowhere(descriptor: int) -> None:
    if (nowhere := os.open(os.devnull, os.O_WRONLY)) != descriptor:
        os.dup2(nowhere, descriptor)
        os.close(nowhere)
    os.set_inheritable(descriptor, True)


@contextmanager
def guarded_streams() -> Iterator[GuardedStream]:
    """Gives standard output. What standard error cannot take is only progress, or has an exit code."""
    output, log = GuardedStream(sys.stdout, 1), GuardedStream(sys.stderr, 2)
    with redirect_stdout(cast(TextIO, output)), redirect_stderr(cast(TextIO, log)):
        try:
            yield output
        finally:
            output.flush()
            log.flush()
