"""A guest written in Python, named as MODULE:ATTR."""

import sys
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

from conformance.engine.session import GuestSession
from conformance.engine.target import GuestTarget
from conformance.targets.bridged_guest import BridgedGuest
from conformance.targets.digest import digest_of
from conformance.targets.in_process import InProcessGuest, load_guest, split_spec
from conformance.targets.network import why_shared
from conformance.targets.probes.recorder import RECORDER
from conformance.targets.program_source import python_package_files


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
        return GuestSession(guest, probes=guest, pipeline=guest)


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
