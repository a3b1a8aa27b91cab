"""The `--exec` target: a guest in any language, run as a command that speaks the line protocol."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.contract.requirements import guest as req
from conformance.core.errors import CannotRun
from conformance.core.secrets import public_command
from conformance.engine.session import GuestSession
from conformance.engine.target import Copies, GuestTarget
from conformance.targets.digest import digest_of
from conformance.targets.line_guest import LineGuest, Trace
from conformance.targets.network import why_shared
from conformance.targets.program import LAUNCHERS, Program
from conformance.targets.program_source import source_files

_RUN_ELSEWHERE = ("docker", "podman", "nerdctl", "kubectl", "ssh")
"""These programs run the guest in a network that the harness cannot see."""


def split_command(command: str) -> list[str]:
    """Splits a command into words by the shell's quoting rules. No shell runs it."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise CannotRun(f"cannot read the command {command!r}: {str(error).lower()}") from None
    if not words:
        raise CannotRun("the command is empty")
    if "\0" in command:
        raise CannotRun(f"the command {command!r} holds a NUL character")
    return words


def missing_script(argv: Sequence[str], folder: Path, log: str) -> str | None:
    """Returns the command's script if it does not exist and the interpreter's log names it.

    That is the user's typing mistake, and no fault of the implementation.
    """
    for word in argv[1:2]:
        is_named = Path(word).suffix and not word.startswith("-") and Path(word).name in log
        if is_named and not os.path.exists(folder / word):  # noqa: PTH110
            return word
    return None


def command_digest(command: str) -> str:
    """Hashes a command's source files, and its words other than secrets and machine-specific paths."""
    program = Program(split_command(public_command(command)))
    return digest_of(shlex.join(program.portable_words()), source_files(program))


@dataclass(frozen=True)
class ExecTarget(GuestTarget):
    command: str
    timeout: float

    @property
    def copies(self) -> Copies:
        """Private networks keep the copies' ports apart, but they may still compete for a lock or a file."""
        return "one at a time" if self._why_unwatched() else "side by side until one fails"

    @property
    def label(self) -> str:
        return public_command(self.command)

    def digest(self) -> str:
        return command_digest(self.command)

    def facts(self) -> dict[str, str]:
        if reason := self._why_unwatched():
            return {"Network": f"not watched: {reason}"}
        launcher = self._program.first_run_of(LAUNCHERS)
        gap = f", but only after the handshake, since {launcher} may use the network" if launcher else ""
        return {"Network": f"watched in a private network that has only loopback{gap}"}

    def skipped_requirements(self) -> dict[str, str]:
        reason = self._why_unwatched()
        return {req.NO_CONNECTION: reason} if reason else {}

    @property
    def _program(self) -> Program:
        return Program(split_command(self.command))

    def _why_unwatched(self) -> str:
        runner = self._program.first_run_of(_RUN_ELSEWHERE)
        return f"{runner} runs the guest in another network" if runner else why_shared()

    def open(self, trace: Trace | None = None) -> GuestSession:
        guest = LineGuest(
            split_command(self.command),
            self.timeout,
            private_network=not self._why_unwatched(),
            launcher=self._program.first_run_of(LAUNCHERS),
        )
        guest.trace = trace
        if (fault := guest.start()) and (
            script := missing_script(split_command(self.command), Path.cwd(), fault.log)
        ):
            raise CannotRun(f"cannot start {self.label!r}: there is no file {script!r} in {Path.cwd()}")
        return GuestSession(guest)
