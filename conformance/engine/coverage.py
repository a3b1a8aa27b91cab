"""What of an implementation a run has reached. It is information, and never changes a verdict."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from conformance.core.feedback import Probe, Progress

Branch = tuple[int, int]
"""The line of a decision, and the number of one of the ways on from that line."""


class FileCoverage(Struct, frozen=True):
    """The statements and branches of one source file. A statement counts at its first line."""

    path: str
    reached_lines: tuple[int, ...]
    missed_lines: tuple[int, ...]
    reached_branches: tuple[Branch, ...]
    missed_branches: tuple[Branch, ...]


class CoverageTally:
    """Adds up the progress of all the processes of a run."""

    def __init__(self) -> None:
        self._modules: dict[str, tuple[str, tuple[str, ...]]] = {}
        self._reached: set[str] = set()

    def add(self, progress: Iterable[Progress]) -> None:
        for each in progress:
            self._modules |= each.modules
            self._reached.update(each.reached)

    def files(self) -> tuple[FileCoverage, ...]:
        return joined(
            _of_probes(_portable(file, module), probes, self._reached)
            for module, (file, probes) in self._modules.items()
            if probes
        )


def joined(files: Iterable[FileCoverage]) -> tuple[FileCoverage, ...]:
    """Gives one entry for each path. What any of its entries has reached is reached."""
    by_path: defaultdict[str, list[FileCoverage]] = defaultdict(list)
    for file in files:
        by_path[file.path].append(file)
    return tuple(_union(path, parts) for path, parts in sorted(by_path.items()))


def _union(path: str, parts: Sequence[FileCoverage]) -> FileCoverage:
    lines = {line for part in parts for line in part.reached_lines}
    branches = {branch for part in parts for branch in part.reached_branches}
    return FileCoverage(
        path,
        tuple(sorted(lines)),
        tuple(sorted({line for part in parts for line in part.missed_lines} - lines)),
        tuple(sorted(branches)),
        tuple(sorted({branch for part in parts for branch in part.missed_branches} - branches)),
    )


def _of_probes(path: str, probes: Sequence[str], reached: set[str]) -> FileCoverage:
    passed = [Probe.decoded(each) for each in probes if each in reached]
    missed = [Probe.decoded(each) for each in probes if each not in reached]
    lines = (tuple(probe.line for probe in some if probe.line) for some in (passed, missed))
    branches = (
        tuple((each.decision, each.arm) for each in some if each.decision) for some in (passed, missed)
    )
    return FileCoverage(path, next(lines), next(lines), next(branches), next(branches))


def _portable(file: str, module: str) -> str:
    """The path from the current folder or, for a file elsewhere, from the root of its imports."""
    path = Path(os.path.abspath(file))  # noqa: PTH100 (links keep their names)
    if path.is_relative_to(Path.cwd()) and "site-packages" not in path.parts:
        return path.relative_to(Path.cwd()).as_posix()
    return "/".join(path.parts[-(module.count(".") + 1 + (path.stem == "__init__")) :])
