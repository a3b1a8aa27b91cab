"""Scores the suite on the blind faults.

The exit code is 1 if a fault gets away or a control fails. With --compare, only a fault that was caught
before counts.
"""

import argparse
import json
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.blind.faults import FAULTS, SETS
from benchmarks.blind.fourth import LANGUAGES, PATCHES
from benchmarks.blind.fourth.score import catch_patch, summary, without_fault
from benchmarks.blind.score import THIS_HARNESS, Catch, catch, is_caught

VERSION = 1

Catches = dict[str, Catch | None]

# A control is the guest that the patches start from. A catch there is a false alarm, and voids the score.
CONTROLS = {f"unpatched-{language.lower()}": without_fault(language) for language in LANGUAGES}
GROUPS = {**SETS, "fourth": PATCHES, "controls": CONTROLS}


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
    how = "" if found.command == "certify" else f", by {found.command}"
    return f"{found.requirement if is_caught(found) else 'CRASHED'} in {found.check}{how}"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.blind", description=__doc__)
    add = parser.add_argument
    sets = f"{', '.join(GROUPS)} (default: the first three)"
    add("names", nargs="*", default=list(SETS), help=f"faults, or sets: {sets}")
    add("--json", type=Path, metavar="FILE", help="write each fault's first failure to this file")
    add("--compare", type=read, default={}, metavar="FILE", help="compare with an earlier file from --json")
    add("--ghconform", type=installed, default=THIS_HARNESS, metavar="PROGRAM", help="score another harness")
    add("--jobs", type=int, default=os.cpu_count(), metavar="N", help="faults at a time (default: the cores)")
    add("--own-tool", action="store_true", help="in the fourth set, certify only the fault's tool")
    add("--fuzz-time", type=int, default=60, metavar="SECONDS", help="in the fourth set (default 60; or 0)")
    options = parser.parse_args(arguments)
    patches = PATCHES | CONTROLS
    names = list(dict.fromkeys(name for given in options.names for name in GROUPS.get(given, [given])))
    if unknown := [name for name in names if name not in FAULTS and name not in patches]:
        parser.error(f"no fault or set is named {', '.join(unknown)}")

    earlier: Catches = options.compare
    catches: Catches = {}

    def score(name: str) -> Catch | None:
        if name in FAULTS:
            return catch(FAULTS[name], earlier.get(name), options.ghconform)
        own_tool = options.own_tool and name not in CONTROLS
        return catch_patch(patches[name], own_tool, options.fuzz_time, options.ghconform)

    with ThreadPoolExecutor(options.jobs) as pool:
        for name, found in zip(names, pool.map(score, names), strict=True):
            catches[name] = found
            change = f" (was {described(earlier[name])})" if earlier.get(name, found) != found else ""
            verdict = "passes" if name in CONTROLS and not found else described(found)
            print(f"{name}: {verdict}{change}", flush=True)
            if options.json:
                write(options.json, catches)  # An interrupted run keeps what it has found.

    for language in LANGUAGES:
        if scored := [name for name in names if name in PATCHES and PATCHES[name].language == language]:
            print(f"{language}: {summary([catches[name] for name in scored], options.fuzz_time)}")
    faults = [name for name in names if name not in CONTROLS]
    missed = [name for name in faults if not is_caught(catches[name])]
    print(f"{len(faults) - len(missed)} of {len(faults)} caught")
    if alarms := [name for name in names if name in CONTROLS and catches[name]]:
        print(f"False alarms: {', '.join(alarms)}")
    lost = [name for name in missed if name not in earlier or is_caught(earlier[name])]
    if earlier:
        print(f"Newly missed: {', '.join(lost) or 'none'}")
    return int(bool(lost or alarms))


if __name__ == "__main__":
    raise SystemExit(main())
