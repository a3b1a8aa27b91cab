"""Knows which files a command has read, so that none of its outputs replaces one.

Readers note their files here. A list made from the flags would miss those that a folder, a manifest or a
contract brings in.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_LISTENERS: ContextVar[tuple[set[Path], ...]] = ContextVar("listeners", default=())


@contextmanager
def noting_inputs() -> Iterator[set[Path]]:
    """Gives the files that are read within the block."""
    noted: set[Path] = set()
    token = _LISTENERS.set((*_LISTENERS.get(), noted))
    try:
        yield noted
    finally:
        _LISTENERS.reset(token)


def note_input(path: Path) -> None:
    for noted in _LISTENERS.get():
        noted.add(path)


def is_input(path: Path) -> bool:
    return path.is_file() and any(same_file(path, each) for noted in _LISTENERS.get() for each in noted)


def same_file(one: Path, other: Path) -> bool:
    """By any name: a link, or another spelling on a file system that ignores case."""
    with suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
