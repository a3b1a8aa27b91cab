"""The throwaway folders of one server process: a home, a /tmp and a stand-in for the working folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.targets.confinement.needed_files import is_shared_folder

MAX_COPIED_BYTES = 32 << 20
MAX_COPIED_FILES = 2000
_DEPTH = 8
"""The folders are nested this deep, so that even without a sandbox no `../..` payload climbs out."""


class Scratch:
    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="ghconform-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name)
        deep = self.root.joinpath(*["x"] * _DEPTH)
        self.home, self.tmp, self.work = deep / "home", deep / "tmp", deep / "work"
        for folder in (self.home, self.tmp, self.work):
            folder.mkdir(parents=True)
        self._seen: dict[Path, tuple[int, int]] = {}

    def copy_working_folder(self, source: Path) -> list[Path]:
        """Copies the entries of `source`, smallest first. Returns the links, and those that did not fit."""
        if is_shared_folder(source):
            return []
        sizes = {entry: _size_of(entry) for entry in source.iterdir() if entry.is_file() or entry.is_dir()}
        left_out, files, size = [], 0, 0
        for entry in sorted(sizes, key=sizes.__getitem__):
            files, size = files + sizes[entry][0], size + sizes[entry][1]
            # A link is left out too, since a write could follow it to the user's own files.
            if files > MAX_COPIED_FILES or size > MAX_COPIED_BYTES or entry.is_symlink():
                left_out.append(entry)
                continue
            with suppress(OSError):  # What the user cannot read, the server could not either.
                if entry.is_dir():
                    shutil.copytree(entry, self.work / entry.name, ignore=_links_and_devices)
                else:
                    shutil.copy2(entry, self.work)
        list(self.newly_written())  # Mark the copies as seen, so that they do not count as the server's.
        return left_out

    def newly_written(self) -> Iterator[Path]:
        """Yields the files that have appeared or changed since the last time."""
        for file in _files_under(self.work.parent):
            with suppress(OSError):
                status = file.lstat()
                if self._seen.get(file) != (stamp := (status.st_mtime_ns, status.st_size)):
                    self._seen[file] = stamp
                    yield file

    def close(self) -> None:
        self._folder.cleanup()


def _files_under(folder: Path) -> Iterator[Path]:
    """Yields regular files only, and follows no link."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from _files_under(Path(entry))
            elif entry.is_file(follow_symlinks=False):
                yield Path(entry)


def _size_of(entry: Path) -> tuple[int, int]:
    """Counts files and bytes, but stops as soon as either is over its limit."""
    files = size = 0
    for file in _files_under(entry) if entry.is_dir() else [entry]:
        with suppress(OSError):
            files, size = files + 1, size + file.stat().st_size
        if files > MAX_COPIED_FILES or size > MAX_COPIED_BYTES:
            break
    return files, size


def _links_and_devices(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [path.name for path in paths if path.is_symlink() or not (path.is_file() or path.is_dir())]
