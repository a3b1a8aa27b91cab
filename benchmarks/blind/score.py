"""Finds the check that catches a fault, through `ghconform certify` and its JSON report alone."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.blind.base import Fault

THIS_HARNESS = (sys.executable, "-m", "conformance")
CRASH = "RUN-01"


class Catch(NamedTuple):
    requirement: str
    cause: str
    check: str
    command: str = "certify"


def is_caught(catch: Catch | None) -> bool:
    """No fault is meant to crash, so a crash shows a slip in the faulty guest and earns no point."""
    return catch is not None and catch.requirement != CRASH


def run(command: Sequence[str], folder: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"XDG_CACHE_HOME": folder}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def certify(folder: str, flags: Sequence[str], harness: Sequence[str]) -> Catch | None:
    report = Path(folder, "report.json")
    command = [*harness, "certify", "--no-config", "--fail-fast", "--jobs=1", f"--json={report}"]
    done = run([*command, *flags], folder)
    if done.returncode == 0 or "no check matches" in done.stderr:
        return None
    if done.returncode != 1 or not report.exists():
        raise RuntimeError(f"certify {' '.join(flags)} gave no verdict:\n{done.stdout}{done.stderr}")
    findings = json.loads(report.read_bytes())["findings"]
    failure = next(finding for finding in findings if finding["status"] == "failed")
    return Catch(failure["requirement"], failure["cause"], failure["example_id"])


def first_failure(fault: type[Fault], flags: Sequence[str], harness: Sequence[str]) -> Catch | None:
    """Runs in an empty folder, so that another installed harness imports nothing of this one."""
    with TemporaryDirectory() as folder:
        Path(folder, "benchmarks").symlink_to(Path(__file__).resolve().parents[1])
        return certify(folder, [f"--python={fault.__module__}:{fault.__name__}", *flags], harness)


def _attempts(fault: type[Fault], earlier: Catch | None) -> Iterator[list[str]]:
    """The likeliest parts of the default suite come first, which only saves time. The last is all of it."""
    own_tools = [f"--tools={','.join(fault.tools)}"]
    sequences = ["--only=memory/*", "--only=workflows/*"]
    if earlier:
        yield ["--in-process", f"--only={earlier.check}"]
    remembers = fault.__module__.endswith(".memory")
    for part in (sequences, own_tools) if remembers else (own_tools, sequences):
        yield ["--in-process", *part]
    yield []


def catch(
    fault: type[Fault], earlier: Catch | None = None, harness: Sequence[str] = THIS_HARNESS
) -> Catch | None:
    """The first failure of the fault, or None if it is certified."""
    failures = (first_failure(fault, flags, harness) for flags in _attempts(fault, earlier))
    return next(filter(None, failures), None)
