"""Writes the package into a folder, without ever replacing a file that it did not write itself."""

import hashlib
import json
from pathlib import Path
from typing import Literal

import msgspec
import tomli_w

from reference_impl.guest.schema import DIALECT, input_schema
from reference_impl.guest.tools import TOOLS
from reference_impl.package.manifest import (
    MODULE_PATH,
    RAW_OUTPUT_SCHEMA_PATH,
    manifest,
    prompt_path,
    schema_path,
)
from reference_impl.package.prompts import prompt

RECEIPT_PATH = ".ghtools-export.json"

_COMPONENT_PREAMBLE = b"\0asm\x0d\0\x01\0"
_RAW_OUTPUT_SCHEMA = {"$schema": DIALECT, "description": "The provider's text, as it came.", "type": "string"}


class ExportRefused(Exception):
    """The export was refused, and nothing was written."""


class _Receipt(msgspec.Struct):
    """The digests of the files that earlier exports wrote. They tell ours from foreign or edited ones."""

    version: Literal[1]
    sha256: dict[str, str]


def package_files(*, placeholder_env: bool = False) -> dict[str, bytes]:
    texts = {
        "manifest.toml": tomli_w.dumps(manifest(placeholder_env=placeholder_env)),
        RAW_OUTPUT_SCHEMA_PATH: _pretty(_RAW_OUTPUT_SCHEMA),
    }
    for tool in TOOLS.values():
        texts[schema_path(tool)] = _pretty(input_schema(tool))
        texts[prompt_path(tool)] = prompt(tool)
    return {path: text.encode() for path, text in texts.items()}


def export(folder: Path, module: Path | None = None, *, placeholder_env: bool = False) -> list[str]:
    """Writes the package into `folder`, and returns the paths of its files."""
    if folder.is_file():
        raise ExportRefused(f"{folder} is a file, not a folder.")
    files = package_files(placeholder_env=placeholder_env)
    if module is not None:
        files[MODULE_PATH] = _read_component(module)
    earlier = _read_receipt(folder)
    if foreign := [path for path, content in files.items() if _is_foreign(folder, path, content, earlier)]:
        more = f" and {len(foreign) - 1} more files" if len(foreign) > 1 else ""
        raise ExportRefused(
            f"{folder / foreign[0]}{more} would replace what ghtools did not write, or was edited since. "
            "Nothing was written: move that away, or choose another folder."
        )
    receipt = _Receipt(1, earlier | {path: _digest(content) for path, content in files.items()})
    for path, content in {**files, RECEIPT_PATH: msgspec.json.encode(receipt)}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return list(files)


def _read_component(module: Path) -> bytes:
    with module.open("rb") as file:
        if file.read(len(_COMPONENT_PREAMBLE)) != _COMPONENT_PREAMBLE:
            raise ExportRefused(f"{module} is not a WebAssembly component (a core module is not enough).")
        return _COMPONENT_PREAMBLE + file.read()


def _read_receipt(folder: Path) -> dict[str, str]:
    receipt = folder / RECEIPT_PATH
    if receipt.is_symlink():
        raise ExportRefused(f"{receipt} is a link, which ghtools does not write through.")
    if not receipt.exists():
        return {}
    try:
        return msgspec.json.decode(receipt.read_bytes(), type=_Receipt).sha256
    except ValueError as error:
        raise ExportRefused(f"{receipt} is not a receipt that this ghtools can read: {error}") from None


def _is_foreign(folder: Path, path: str, content: bytes, earlier: dict[str, str]) -> bool:
    target = folder / path
    folders = [folder / parent for parent in Path(path).parents[:-1]]
    if target.is_symlink() or any(step.is_symlink() or step.is_file() for step in folders):
        return True
    if not target.is_file():
        return target.exists()
    return _digest(target.read_bytes()) not in (_digest(content), earlier.get(path))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _pretty(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"
