"""Reads a component's file, and names what it is if it is something else."""

from pathlib import Path

from conformance.core.errors import CannotRun

MAX_COMPONENT_BYTES = 256 * 1024 * 1024

_MAGIC = b"\0asm"
_CORE_MODULE = _MAGIC + b"\x01\0\0\0"


class UnusableComponent(CannotRun):
    """The file is at fault, not the machine. In a package that is a finding."""

    def __init__(self, path: Path, cause: str, detail: str = "") -> None:
        super().__init__(path, cause, detail)  # these arguments let it be pickled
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
