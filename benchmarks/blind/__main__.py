"""Scores the suite on the blind faults.

The exit code is 1 if a fault gets away. With --compare, only a fault that was caught before counts.
"""

import argparse
import json
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.blind.faults import FAULTS, SETS
from benchmarks.blind.score import THIS_HARNESS, Catch, catch, is_caught

VERSION = 1

Catches = dict[str, Catch | None]


def read(path: str) -> Catches:
    try:
        document = json.loads(Path(path).read_bytes())
        if document["version"] != VERSION:
            raise ValueError(f"its version is not {VERSION}")
        return {name: found and Catch(**found) for name, found in document["faults"].items()}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise argparse.ArgumentTypeError(f"{path} cannot be read as a file from --json: {error}") from None


def write(path: Path, catches: Catches) -> None:
    faults = {name: found and found._asdict() for name, found in catches.items()}
    path.write_text(json.dumps({"version": VERSION, "faults": faults}, indent=2) + "\n", encoding="utf-8")


def installed(program: str) -> list[str]:
    if not (path := shutil.which(program)):
        raise argparse.ArgumentTypeError(f"{program} is not a program")
    return [str(Path(path).absolute())]


def described(found: Catch | None) -> str:
    if found is None:
        return "MISSED"
    return f"{found.requirement if is_caught(found) else 'CRASHED'} in {found.check}"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.blind", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=list(SETS), help=f"faults, or sets: {', '.join(SETS)} (default: all)")
    add("--json", type=Path, metavar="FILE", help="write each fault's first failure to this file")
    add("--compare", type=read, default={}, metavar="FILE", help="compare with an earlier file from --json")
    add("--ghconform", type=installed, default=THIS_HARNESS, metavar="PROGRAM", help="score another harness")
    add("--jobs", type=int, default=os.cpu_count(), metavar="N", help="faults at a time (default: the cores)")
    options = parser.parse_args(arguments)
    names = list(dict.fromkeys(name for given in options.names for name in SETS.get(given, [given])))
    if unknown := [name for name in names if name not in FAULTS]:
        parser.error(f"no fault or set is named {', '.join(unknown)}")

    earlier: Catches = options.compare
    catches: Catches = {}
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda name: catch(FAULTS[name], earlier.get(name), options.ghconform), names)
        for name, found in zip(names, results, strict=True):
            catches[name] = found
            change = f" (was {described(earlier[name])})" if earlier.get(name, found) != found else ""
            print(f"{name}: {described(found)}{change}", flush=True)
            if options.json:
                write(options.json, catches)  # An interrupted run keeps what it has found.

    missed = [name for name in names if not is_caught(catches[name])]
    print(f"{len(names) - len(missed)} of {len(names)} caught")
    lost = [name for name in missed if name not in earlier or is_caught(earlier[name])]
    if earlier:
        print(f"Newly missed: {', '.join(lost) or 'none'}")
    return int(bool(lost))


if __name__ == "__main__":
    raise SystemExit(main())
