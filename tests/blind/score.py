"""Certifies each fault, offline and with default settings, and lists those that get away."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.blind import faults as first
from tests.blind.second import faults as second
from tests.blind.third import faults as third

SETS = {"first": first.FAULTS, "second": second.FAULTS, "third": third.FAULTS}
FAULTS = first.FAULTS | second.FAULTS | third.FAULTS


def broken_requirement(name):
    """The tools of its witness go first, and then the sequences, which only saves time."""
    fault = FAULTS[name]
    tools = ",".join({tool for tool, *_ in fault.witness})
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [sys.executable, "-m", "conformance", "certify", "--no-config", "--fail-fast", "--jobs=1"]
        command += [f"--python={fault.__module__}:{fault.__name__}", f"--json={report}"]
        for only in ([f"--tools={tools}"], ["--only=memory/*", "--only=workflows/*"], []):
            done = subprocess.run([*command, *only], capture_output=True, text=True)
            if done.returncode == 1:
                finding = json.loads(report.read_bytes())["findings"][0]
                return f"{finding['requirement']} in {finding['example_id']}"
            assert done.returncode == 0, done.stderr
    return None


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.blind.score", description=__doc__)
    parser.add_argument("names", nargs="*", default=list(SETS), help=f"faults, or sets: {', '.join(SETS)}")
    names = [name for given in parser.parse_args().names for name in SETS.get(given, [given])]
    caught = 0
    with ThreadPoolExecutor(2) as pool:
        for name, found in zip(names, pool.map(broken_requirement, names), strict=True):
            print(f"{name}: {found or 'MISSED'}", flush=True)
            caught += found is not None
    print(f"{caught} of {len(names)} caught")
    return int(caught < len(names))


if __name__ == "__main__":
    sys.exit(main())
