"""A guest written in Python, named as MODULE:ATTR."""

import os
import sys
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

import msgspec

from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.feedback import Feedback, Progress
from conformance.core.jsonvalue import Json
from conformance.engine.session import GuestSession
from conformance.engine.target import GuestTarget
from conformance.targets.coverage_tools import CoverageRelay
from conformance.targets.digest import digest_of
from conformance.targets.in_process import InProcessGuest, load_guest, split_spec
from conformance.targets.line_guest import LineGuest
from conformance.targets.network import why_shared
from conformance.targets.probes.recorder import RECORDER
from conformance.targets.process import Deadline, LineProcess
from conformance.targets.program_source import python_package_files


class BridgedGuest(LineGuest):
    """A Python guest in a child process, where a hang, an exit or a print cannot hurt the harness."""

    def __init__(self, spec: str, timeout: float) -> None:
        split_spec(spec)
        # The child finds what this process would, such as the folders that pytest has added.
        env = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self._relay = CoverageRelay()
        argv = [sys.executable, "-P", *self._relay.python_options(), "-m", "conformance.targets.bridge", spec]
        super().__init__(argv, timeout, env, private_network=not why_shared())
        self.repeats_hello = False  # The guest cannot write to the bridge's channel, so no call needs one.
        self._watches = 0
        """Each time that feedback is turned on has a number, by which the child knows to start afresh."""
        self._is_watching = False
        self._feedback: Feedback | None = None
        self._progress: list[Progress] = []

    def close(self) -> None:
        super().close()
        self._relay.collect()

    def set_feedback(self, is_on: bool) -> None:
        self._watches += is_on
        self._is_watching, self._feedback = is_on, None

    def take_feedback(self) -> Feedback | None:
        feedback, self._feedback = self._feedback, None
        return feedback

    def take_progress(self) -> list[Progress]:
        progress, self._progress = self._progress, []
        return progress

    def _ask(self, process: LineProcess, message: dict[str, Json], deadline: Deadline) -> dict[str, Json]:
        if self._is_watching and message["type"] == "execute":
            message = message | {"watch": self._watches}
        answer = super()._ask(process, message, deadline)
        if answer.get("type") == "cannot_load":
            raise CannotRun(answer["reason"])
        if answer.get("type") == "fault":
            raise ImplementationFault(answer["cause"], answer["detail"])
        return answer

    def _take_own_keys(self, answer: dict[str, Json]) -> None:
        if "feedback" in answer:
            self._feedback = msgspec.convert(answer.pop("feedback"), Feedback)
        if "progress" in answer:
            self._progress += msgspec.convert(answer.pop("progress"), list[Progress])


@dataclass(frozen=True)
class PythonTarget(GuestTarget):
    spec: str
    in_process: bool
    timeout: float
    """The limit for one call. It applies only to a child process."""

    @property
    def label(self) -> str:
        return self.spec

    def digest(self) -> str:
        """Hashes the source of the top-level package or module, without importing it."""
        return digest_of(self.spec, _source_files(self._top_level_module, self.in_process))

    def facts(self) -> dict[str, str]:
        if reason := "it runs inside the harness" if self.in_process else why_shared():
            return {
                "Network": f"watched in Python's sockets, but not in child programs or native code: {reason}"
            }
        return {"Network": "watched in Python's sockets, and in a private network that has only loopback"}

    def import_folder(self) -> Path | None:
        """Returns the entry of `sys.path` that holds the guest."""
        found = _on_path(self._top_level_module, self.in_process)
        place = next(iter(found.submodule_search_locations or ()), found.origin) if found else None
        return Path(place).parent if place else None

    @property
    def _top_level_module(self) -> str:
        return split_spec(self.spec)[0].partition(".")[0]

    def open(self) -> GuestSession:
        if self.in_process:
            return GuestSession(InProcessGuest(load_guest(self.spec)), RECORDER)
        return self.open_copy()

    def open_copy(self) -> GuestSession:
        """Starts the guest in a child process, because a module that is loaded here keeps its state."""
        guest = BridgedGuest(self.spec, self.timeout)
        guest.start()
        return GuestSession(guest, guest)


def _on_path(top: str, in_process: bool) -> ModuleSpec | None:
    here = str(Path.cwd())
    # Search in the same order as the import does: the current folder is first in a child, and last here.
    return PathFinder.find_spec(top, [*sys.path, here] if in_process else [here, *sys.path])


def _source_files(top: str, in_process: bool) -> dict[str, Path]:
    found = _on_path(top, in_process) or find_spec(top)  # An editable install may have a finder of its own.
    if found is None:
        return {}
    if found.submodule_search_locations is None:
        return {top: Path(found.origin)} if found.origin and found.has_location else {}
    return {
        path.relative_to(folder).as_posix(): path
        for folder in found.submodule_search_locations
        for path in python_package_files(Path(folder))
    }
