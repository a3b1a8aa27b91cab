"""Fetches the package that `npx` or `uvx` would, so that the server can then run with no network.

None of a package's code runs while it is fetched. Install scripts run afterwards, confined.
"""

import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock

from conformance.core.cache import CACHE_VARIABLE, cache_folder
from conformance.core.documents import write_atomically
from conformance.core.errors import CannotRun
from conformance.core.secrets import public_command
from conformance.targets.mcp.packages.launcher import (
    INSTALL_ADVICE,
    Launcher,
    Receipt,
)
from conformance.targets.mcp.packages.npx import Npx
from conformance.targets.mcp.packages.uvx import Uvx


@dataclass(frozen=True)
class FetchedPackage:
    argv: tuple[str, ...]
    folder: Path
    programs: Path
    runtime: str
    release: str
    """The package's name and version."""
    digest: str


def fetch_for(words: Sequence[str], announce: Callable[[str], None]) -> FetchedPackage | None:
    """Fetches the command's package, unless the cache has it. Returns None if there is nothing to fetch."""
    has_env = Path(words[0]).name == "env" or re.match(r"\w+=", words[0])
    start = next((at for at, word in enumerate(words) if at and "=" not in word), 0) if has_env else 0
    command = _launcher_of(words[start:])
    if command is None or command.is_installed_here():
        return None
    if source := next(filter(command.needs_a_build, command.packages), None):
        raise CannotRun(
            f"{public_command(source)} is source code, and building it would run its code with your rights. "
            f"Name a published version or a built archive. {INSTALL_ADVICE}"
        )
    entry = cache_folder().absolute() / "servers" / command.cache_key()
    try:
        receipt = _receipt_in(entry) or _fetch(command, entry, announce)
    except OSError as error:
        advice = f"{CACHE_VARIABLE} chooses another folder"
        raise CannotRun(f"cannot fill the cache {entry.parent}: {error.strerror}. {advice}") from None
    if not command.is_pinned(receipt.release):
        announce(
            f"Using {receipt.release}, fetched on {receipt.fetched_on}. "
            f"For another version, name it in the command or delete {entry}"
        )
    programs = entry / "files" / command.programs
    argv = (*words[:start], str(programs / receipt.program), *command.arguments)
    return FetchedPackage(argv, entry / "files", programs, receipt.runtime, receipt.release, receipt.digest)


def _receipt_in(entry: Path) -> Receipt | None:
    try:
        receipt = msgspec.json.decode((entry / "receipt.json").read_bytes(), type=Receipt)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return receipt if Path(receipt.runtime).exists() and (entry / "files").is_dir() else None


def _fetch(command: Launcher, entry: Path, announce: Callable[[str], None]) -> Receipt:
    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.with_suffix(".lock")):
        if receipt := _receipt_in(entry):  # Another run has fetched it meanwhile.
            return receipt
        announce(f"Fetching {public_command(' '.join(command.packages))}, without running any of it")
        shutil.rmtree(entry, ignore_errors=True)
        (entry / "files").mkdir(parents=True)
        try:
            receipt = command.install(entry / "files")
        except BaseException:
            shutil.rmtree(entry, ignore_errors=True)
            raise
        write_atomically(entry / "receipt.json", msgspec.json.encode(receipt))
        return receipt


def _launcher_of(words: Sequence[str]) -> Launcher | None:
    match [Path(words[0]).name.removesuffix(".cmd").removesuffix(".exe"), *words[1:]]:
        case ["npx", *rest] | ["npm", "exec", *rest]:
            return Npx(rest)
        case ["uvx", *rest] | ["uv", "tool", "run", *rest]:
            return Uvx(rest)
    return None
