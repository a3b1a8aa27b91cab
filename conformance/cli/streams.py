"""Keeps a failed write to standard output or standard error from ending a run before its reports."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast


class GuardedStream:
    """Wraps an output stream. After a write has failed, it stores the error and discards later output."""

    def __init__(self, stream: TextIO | None, descriptor: int) -> None:
        self.error: OSError | None = None
        self._was_closed = stream is None
        # The descriptor is closed, so the next file to be opened would take it and get the output.
        if stream is None:
            _redirect_to_devnull(descriptor)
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
                _redirect_to_devnull(self._stream.fileno())  # Otherwise the flush at exit fails too.


def _redirect_to_devnull(descriptor: int) -> None:
    if (nowhere := os.open(os.devnull, os.O_WRONLY)) != descriptor:
        os.dup2(nowhere, descriptor)
        os.close(nowhere)
    os.set_inheritable(descriptor, True)


@contextmanager
def guarded_streams() -> Iterator[GuardedStream]:
    """Guards both streams, and yields standard output so that the caller can check it for an error.

    An error on standard error needs no check, as it carries only progress and what the exit code also says.
    """
    output, log = GuardedStream(sys.stdout, 1), GuardedStream(sys.stderr, 2)
    with redirect_stdout(cast(TextIO, output)), redirect_stderr(cast(TextIO, log)):
        try:
            yield output
        finally:
            output.flush()
            log.flush()
