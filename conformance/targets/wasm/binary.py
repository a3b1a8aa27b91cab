"""Reads a component's file, and says what kind of file it is if it is no component."""

import errno
import re
from io import BytesIO
from itertools import islice
from pathlib import Path

from conformance.core.errors import CannotRun
from conformance.targets.wasm import machine
from conformance.targets.wasm.limits import IRONCLAW, IRONCLAW_ABI

MAX_COMPONENT_BYTES = 256 * 1024 * 1024

_MAGIC = b"\0asm"
_CORE_MODULE = _MAGIC + b"\x01\0\0\0"
_MAX_SECTIONS = 100_000
_EXPORT_SECTION = b"\x0b"
_TOOL_EXPORT = re.compile(rb"near:agent/tool@(\d+\.\d+\.\d+)")


class UnusableComponent(CannotRun):
    """The file is at fault, and not the machine. In a package this becomes a finding."""

    def __init__(self, path: Path, cause: str, detail: str = "") -> None:
        super().__init__(path, cause, detail)  # Passing all the arguments lets the error be pickled.
        self.path = path
        self.cause = cause
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}" + (f": {self.detail}" if self.detail else "")


def read_component(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise UnusableComponent(path, "not a file", "for a package's folder, use --package")
        if size > MAX_COMPONENT_BYTES:
            raise UnusableComponent(path, f"over the limit of {MAX_COMPONENT_BYTES >> 20} MiB")
        binary = path.read_bytes()
    except OSError as error:
        if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):
            raise machine.shortage(error.strerror) from None
        raise UnusableComponent(path, "cannot be read", error.strerror or "") from None
    if not binary:
        raise UnusableComponent(path, "an empty file, not a component")
    if binary.startswith(b"version https://git-lfs."):
        raise UnusableComponent(path, "a Git LFS pointer, not a component", "run `git lfs pull`")
    if binary.startswith(_CORE_MODULE):
        hint = "build for wasm32-wasip2, or wrap it with `wasm-tools component new`"
        raise UnusableComponent(path, "a core module, not a component", hint)
    if not binary.startswith(_MAGIC):
        raise UnusableComponent(path, "not a WebAssembly binary", f"it starts with {binary[:16]!r}")
    return binary


def same_series(name: str, other: str) -> bool:
    """Whether two versioned names differ at most in their last number, so that wasmtime links them."""
    return re.fullmatch(re.escape(other.rpartition(".")[0]) + r"\.\d+", name) is not None


def _exported_abis(binary: bytes) -> list[str]:
    """Returns the versions of `near:agent/tool` that a component exports, without compiling it."""
    stream, versions = BytesIO(binary), []
    stream.seek(len(_CORE_MODULE))
    for kind in islice(iter(lambda: stream.read(1), b""), _MAX_SECTIONS):
        section = stream.read(_read_size(stream))
        if kind == _EXPORT_SECTION:
            versions += [version.decode() for version in _TOOL_EXPORT.findall(section)]
    return versions


def why_ironclaw_refuses_abi(binary: bytes) -> str | None:
    versions = _exported_abis(binary)
    if not versions or any(same_series(version, IRONCLAW_ABI) for version in versions):
        return None
    return f"the component has ABI {versions[0]}, and {IRONCLAW} loads only {IRONCLAW_ABI}"


def _read_size(stream: BytesIO) -> int:
    """Reads an unsigned 32-bit integer in LEB128 encoding."""
    size = 0
    for shift in range(0, 35, 7):
        byte = int.from_bytes(stream.read(1))
        size |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return size
