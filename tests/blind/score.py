"""Certifies each fault, offline and with default settings, and lists those that get away."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.blind.faults import FAULTS


def broken_requirement(name):
    """The tools of its witness go first, which only saves time."""
    fault = FAULTS[name]
    tools = ",".join({tool for tool, *_ in fault.witness})
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [sys.executable, "-m", "conformance", "certify", "--no-config", "--fail-fast", "--jobs=1"]
        command += [f"--python=tests.blind.faults:{fault.__name__}", f"--json={report}"]
        for only in ([f"--tools={tools}"], []):
            done = subprocess.run([*command, *only], capture_output=True, text=True)
            if done.returncode == 1:
                finding = json.loads(report.read_bytes())["findings"][0]
                return f"{finding['requirement']} in {finding['example_id']}"
            assert done.returncode == 0, done.stderr
    return None


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.blind.score", description=__doc__)
    parser.add_argument("names", nargs="*", default=list(FAULTS), help="only these faults")
    names, caught = parser.parse_args().names, 0
    with ThreadPoolExecutor(2) as pool:
        for name, found in zip(names, pool.map(broken_requirement, names), strict=True):
            print(f"{name}: {found or 'MISSED'}", flush=True)
            caught += found is not None
    print(f"{caught} of {len(names)} caught")
    return int(caught < len(names))


if __name__ == "__main__":
    sys.exit(main())
