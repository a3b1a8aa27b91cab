"""A guest written in Python, named as MODULE:ATTR."""

import os
import sys
from dataclasses import dataclass
from importlib.machinery import PathFinder, all_suffixes
from importlib.util import find_spec
from pathlib import Path

from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.jsonvalue import Json
from conformance.engine.session import Session
from conformance.engine.target import Target
from conformance.targets.digest import digest_of
from conformance.targets.in_process import InProcessGuest, load_guest, split_spec
from conformance.targets.line_guest import LineGuest
from conformance.targets.process import Deadline, LineProcess

_SOURCE_SUFFIXES = {*all_suffixes(), ".json", ".toml"} - {".pyc"}


class BridgedGuest(LineGuest):
    """A Python guest in a child process, where a hang, an exit or a print cannot hurt the harness."""

    def __init__(self, spec: str, timeout: float) -> None:
        split_spec(spec)
        # The child finds what this process would, such as the folders that pytest has added.
        env = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        super().__init__([sys.executable, "-P", "-m", "conformance.targets.bridge", spec], timeout, env)

    def _ask(self, process: LineProcess, message: dict[str, Json], deadline: Deadline) -> dict[str, Json]:
        answer = super()._ask(process, message, deadline)
        if answer.get("type") == "cannot_load":
            raise CannotRun(answer["reason"])
        if answer.get("type") == "fault":
            raise ImplementationFault(answer["cause"], answer["detail"])
        return answer


@dataclass(frozen=True)
class PythonTarget(Target):
    spec: str
    in_process: bool
    timeout: float
    """Holds for a child process alone."""

    @property
    def label(self) -> str:
        return self.spec

    def digest(self) -> str:
        """Over the source of the top-level package or module. Nothing is imported for it."""
        top = split_spec(self.spec)[0].partition(".")[0]
        return digest_of(self.spec, _source_files(top, self.in_process))

    def open(self) -> Session:
        if self.in_process:
            return Session(InProcessGuest(load_guest(self.spec)))
        guest = BridgedGuest(self.spec, self.timeout)
        guest.start()
        return Session(guest)


def _source_files(top: str, in_process: bool) -> dict[str, Path]:
    here = str(Path.cwd())
    # The same order of search as the import's: the current folder is first in a child, and last here.
    found = PathFinder.find_spec(top, [*sys.path, here] if in_process else [here, *sys.path])
    found = found or find_spec(top)  # an editable install may have a finder of its own
    if found is None:
        return {}
    if found.submodule_search_locations is None:
        return {top: Path(found.origin)} if found.origin and found.has_location else {}
    return {
        path.relative_to(folder).as_posix(): path
        for folder in found.submodule_search_locations
        for path in Path(folder).rglob("*")
        if path.suffix in _SOURCE_SUFFIXES and path.is_file()
    }
