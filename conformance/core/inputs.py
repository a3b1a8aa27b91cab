"""Knows which files a command has read, so that none of its outputs replaces one.

Readers note their files here. A list made from the flags would miss those that a folder, a manifest or a
contract brings in.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_NOTED: ContextVar[set[Path] | None] = ContextVar("noted", default=None)


@contextmanager
def noting_inputs() -> Iterator[None]:
    """Tracks the files that are read inside this context, which lasts for one command."""
    token = _NOTED.set(set())
    try:
        yield
    finally:
        _NOTED.reset(token)


def note_input(path: Path) -> None:
    """Records that the command reads this file, so that no output may overwrite it."""
    if (noted := _NOTED.get()) is not None:
        noted.add(path)


def is_input(path: Path) -> bool:
    return path.is_file() and any(same_file(path, each) for each in _NOTED.get() or ())


def same_file(one: Path, other: Path) -> bool:
    """Whether two paths name one file, also through a link or on a file system that ignores case."""
    with suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
