"""The cache of pinned archives. They are checked on every use, and never unpacked."""

import hashlib
import io
import re
import tarfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from conformance.core.cache import CACHE_VARIABLE, cache_folder
from conformance.core.documents import write_atomically
from conformance.core.errors import CannotRun
from conformance.suites.recordings.download import download, require_clients
from conformance.suites.recordings.pins import Pin, pins


def fetch(wanted: Collection[Pin], announce: Callable[[str], None]) -> None:
    """Downloads what the cache lacks. A full cache is not written to, so it may be read-only."""
    folder = cache_folder()
    try:
        missing = [pin for pin in wanted if not (folder / pin.file).exists()]
        require_clients(missing)
        for pin in missing:
            folder.mkdir(parents=True, exist_ok=True)
            _fetch_once(pin, folder / pin.file, announce)
    except OSError as error:
        raise CannotRun(
            f"cannot fill the cache {folder}: {error.strerror}. {CACHE_VARIABLE} chooses another folder"
        ) from None


def _fetch_once(pin: Pin, path: Path, announce: Callable[[str], None]) -> None:
    lock = FileLock(f"{path}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        announce(f"Waiting for another process that is downloading {pin}")
        lock.acquire()
    try:
        if not path.exists():
            announce(f"Downloading {pin} ({pin.megabytes} MB) with {pin.client} into {path.parent}")
            content = download(pin)
            _check_hash(pin, content, f"the download of {pin}", "It was not kept; check your registry")
            write_atomically(path, content)
    finally:
        lock.release()


def read_archive(pin: Pin) -> bytes:
    """Returns the cached archive after checking its hash. It never downloads."""
    path = cache_folder() / pin.file
    remedy = "`ghconform fetch --specs`" if pin in pins().for_tests else "`ghconform fetch`"
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise CannotRun(f"{pin} is not in the cache {path.parent}; run {remedy}") from None
    except OSError as error:
        raise CannotRun(f"{path}: {error.strerror}") from None
    _check_hash(pin, content, str(path), f"Delete the file and run {remedy}")
    return content


def members(pin: Pin, pattern: str) -> Iterator[tuple[str, bytes]]:
    """Yields each file whose path ends in `pattern`: the text of the pattern's one group, and the content."""
    with tarfile.open(fileobj=io.BytesIO(read_archive(pin)), mode="r:gz") as archive:
        for member in archive:
            if (match := re.search(f"/{pattern}$", member.name)) and (file := archive.extractfile(member)):
                yield match[1], file.read()


def _check_hash(pin: Pin, content: bytes, what: str, remedy: str) -> None:
    found = hashlib.sha256(content).hexdigest()
    if found != pin.sha256:
        raise CannotRun(f"{what} has the wrong hash: SHA-256 {found}, but the pin is {pin.sha256}. {remedy}")
