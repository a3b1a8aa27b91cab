"""A guest in any language: a command that speaks the line protocol."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from conformance.contract.requirements import guest as req
from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.secrets import public_command
from conformance.engine.session import Session
from conformance.engine.target import Copies, Target
from conformance.targets.digest import digest_of
from conformance.targets.line_guest import LineGuest, Trace
from conformance.targets.network import why_shared
from conformance.targets.program import LAUNCHERS, Program
from conformance.targets.program_source import source_files

_RUN_ELSEWHERE = ("docker", "podman", "nerdctl", "kubectl", "ssh")
"""These run the guest in a network that the harness cannot see."""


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


def command_digest(command: str) -> str:
    """Covers the program's own source, and the words that are neither secret nor particular to a machine."""
    program = Program(split_command(public_command(command)))
    return digest_of(shlex.join(program.portable_words()), source_files(program))


@dataclass(frozen=True)
class ExecTarget(Target):
    command: str
    timeout: float

    @property
    def copies(self) -> Copies:
        """A private network keeps their ports apart, but they may still fight over a lock or a file."""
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

    def open(self, trace: Trace | None = None) -> Session:
        guest = LineGuest(
            split_command(self.command),
            self.timeout,
            private_network=not self._why_unwatched(),
            launcher=self._program.first_run_of(LAUNCHERS),
        )
        guest.trace = trace
        if (fault := guest.start()) and (script := self._missing_script(fault)):
            raise CannotRun(f"cannot start {self.label!r}: there is no file {script!r} in {Path.cwd()}")
        return Session(guest)

    def _missing_script(self, fault: ImplementationFault) -> str | None:
        """A mistyped script is the user's slip, not the guest's: its interpreter names it and exits."""
        for word in split_command(self.command)[1:2]:
            named = Path(word).suffix and not word.startswith("-") and Path(word).name in fault.log
            if named and not os.path.exists(word):  # noqa: PTH110
                return word
        return None
