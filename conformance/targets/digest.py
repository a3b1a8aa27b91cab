"""Computes the digest that identifies an implementation by the content of its files."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from conformance.core.errors import CannotRun
from conformance.core.inputs import note_input


def digest_of(name: str, files: Mapping[str, Path]) -> str:
    """Hashes `name`, and each file's key and content. Keys are relative paths, so that machines agree."""
    digest = hashlib.sha256(ascii(name).encode())
    for key, path in sorted(files.items()):
        note_input(path)
        try:
            with path.open("rb") as file:
                digest.update(ascii(key).encode() + hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise CannotRun(f"{path}: {error.strerror}") from None
    return f"sha256:{digest.hexdigest()}"


def is_arguments_file(file: Path) -> bool:
    """Whether this is the starter file that an incomplete audit writes. It is no part of any target."""
    return file.match("ghconform-arguments*.yaml")


def files_in(paths: Iterable[Path]) -> dict[str, Path]:
    """Lists these files and those under these folders, keyed for `digest_of`. Hidden ones are left out."""
    found: dict[str, Path] = {}
    for number, path in enumerate(paths):
        files = list(_files_under(path, set())) if os.path.isdir(path) else [path]  # noqa: PTH112
        if not files:
            raise CannotRun(f"{path}: there is no file in this folder")
        found |= {f"{number}/{file.relative_to(path).as_posix()}": file for file in files}
    return found


def _files_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Yields the files under a folder. It follows links, and enters no folder twice."""
    seen.add(folder.resolve())
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise CannotRun(f"{folder}: {error.strerror}") from None
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "__pycache__" or is_arguments_file(entry):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in seen:
            yield from _files_under(entry, seen)
