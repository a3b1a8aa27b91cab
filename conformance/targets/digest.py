"""Names an implementation by its content."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from conformance.core.errors import CannotRun


def digest_of(name: str, files: Mapping[str, Path]) -> str:
    """Over `name`, and each file's key and content. Keys are relative, so that machines agree."""
    digest = hashlib.sha256(ascii(name).encode())
    for key, path in sorted(files.items()):
        try:
            with path.open("rb") as file:
                digest.update(ascii(key).encode() + hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise CannotRun(f"{path}: {error.strerror}") from None
    return f"sha256:{digest.hexdigest()}"
