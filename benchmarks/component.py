"""Wall-clock seconds for a WebAssembly component: the large listing alone, and a whole certification."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from conformance.contract.params import context_for
from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.messages import Failure, Reply
from conformance.suites.cases.large_listing import large_listing
from conformance.targets.wasm import WasmTarget

TARGETS = {"large_listing_seconds": 4.0, "certification_seconds": 30.0}
ROUNDS = 3


def large_listing_seconds(path: Path) -> float:
    """The median call, from the reply's bytes to the outcome, in a component that is already compiled."""
    reply, context = Reply(200, large_listing()), context_for("list_pull_requests")
    seconds = []
    with closing(WasmTarget(path, sandbox=False, timeout=120).open()) as session:
        for _ in range(ROUNDS):
            start = time.perf_counter()
            outcome = session.guest.execute('{"owner":"o","repo":"r","limit":100}', context, lambda _: reply)
            seconds.append(time.perf_counter() - start)
            if isinstance(outcome, Failure):
                raise CannotRun(f"{path}: the large listing fails as {outcome.code}")
    return sorted(seconds)[ROUNDS // 2]


def certification_seconds(path: Path) -> float:
    """`ghconform certify --wasm` with its defaults, from start to exit, whatever the verdict."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        arguments = ["certify", "--no-config", "--wasm", str(path), "--json", str(report)]
        start = time.perf_counter()
        run = subprocess.run(
            [sys.executable, "-m", "conformance", *arguments], capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
        if not report.exists():
            raise CannotRun(f"{path}: the certification did not run: {run.stderr}")
        if gaps := json.loads(report.read_bytes())["incomplete_because"]:
            raise CannotRun(f"{path}: the certification was cut short: {'; '.join(gaps)}")
    return seconds


def measure(path: Path) -> dict[str, float]:
    return {
        "large_listing_seconds": large_listing_seconds(path),
        "certification_seconds": certification_seconds(path),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("component", type=Path)
    try:
        figures = measure(parser.parse_args().component)
    except (CannotRun, ImplementationFault) as error:
        parser.exit(2, f"{error}\n")
    for name, seconds in figures.items():
        print(f"{name:24}{seconds:7.2f}  (target: at most {TARGETS[name]:.2f})")
    return int(any(seconds > TARGETS[name] for name, seconds in figures.items()))


if __name__ == "__main__":
    raise SystemExit(main())
