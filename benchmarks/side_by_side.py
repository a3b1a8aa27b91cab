"""Whole certifications by this harness and by a baseline, taken in turns so that both meet the same noise."""

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
OWN_SCRIPTS = Path(sysconfig.get_path("scripts"))


class CannotMeasure(Exception):
    """A time would mean nothing, for the reason given."""


class Certification(NamedTuple):
    flags: tuple[str, ...]
    target: float
    """The most that it may take, as a share of the baseline's time."""
    may_fail: bool = False


def certifications(component: Path | None) -> dict[str, Certification]:
    # The harness takes a short path for the reference's own name, so `python` gives it another.
    known = {
        "reference": Certification((), 0.6),
        "python": Certification(("--python", "users_guest:guest"), 0.6),
        "exec": Certification(("--exec", "ghtools serve"), 0.6),
        "host": Certification(("--mcp", "ghtools mcp --allow '*'"), 0.6),
    }
    if component:
        known["component"] = Certification(("--wasm", str(component.resolve())), 0.7, may_fail=True)
    return known


@contextmanager
def scripts_of(baseline: str) -> Iterator[Path]:
    """The folder with the baseline's `ghconform` and `ghtools`. A commit is installed in a temporary one."""
    if program := shutil.which(baseline):
        yield Path(program).resolve().parent
        return
    for package in ("conformance", "reference_impl"):  # pip compiles the baseline's modules too.
        compileall.compile_dir(ROOT / package, quiet=1)
    with TemporaryDirectory() as folder:
        source, scripts = Path(folder, "source.tar"), Path(folder, "venv/bin")
        archive = ["git", "-C", ROOT, "archive", "--prefix=source/", f"--output={source}"]
        for command in (
            [*archive, "--end-of-options", baseline],
            [sys.executable, "-m", "venv", scripts.parent],
            [scripts / "pip", "install", "--quiet", f"{source}[wasm,mcp]"],
        ):
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                raise CannotMeasure(f"{baseline} is no program, and no commit that installs:\n{done.stderr}")
        yield scripts


def seconds(scripts: Path, certification: Certification, more_flags: Sequence[str]) -> float:
    """From start to exit. It runs in an empty folder, so that each side imports only its own code."""
    with TemporaryDirectory() as folder:
        Path(folder, "users_guest.py").write_text("from reference_impl.guest import guest\n")
        command = [scripts / "ghconform", "certify", "--no-config", "--json=report.json"]
        environment = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
        start = time.perf_counter()
        done = subprocess.run(
            [*command, *certification.flags, *more_flags],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        elapsed = time.perf_counter() - start
        report = Path(folder, "report.json")
        finished = report.exists() and not json.loads(report.read_bytes())["stops"]
    if not finished or done.returncode not in ((0, 1) if certification.may_fail else (0,)):
        raise CannotMeasure(
            f"{command[0]} failed or stopped early:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
        )
    return elapsed


def compare(
    certification: Certification, baseline: Path, rounds: int, more_flags: Sequence[str] = ()
) -> tuple[float, float]:
    """The median seconds of this harness and of the baseline. The two take turns to go first."""
    ours: list[float] = []
    theirs: list[float] = []
    sides = [(OWN_SCRIPTS, ours), (baseline, theirs)]
    for _ in range(rounds):
        sides.reverse()
        for scripts, times in sides:
            times.append(seconds(scripts, certification, more_flags))
    return statistics.median(ours), statistics.median(theirs)
