"""Runs `ghconform contract --add` on every operation of GitHub's description: `python -m benchmarks.add`.

An entry is ready if it loads, passes `--check`, and every fixed case of its checks can be built.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.authoring.comparison import Descriptions
from conformance.authoring.entries import contract_file
from conformance.authoring.mismatch import Mismatch
from conformance.contract import Contract, Tool, built_in, load
from conformance.core.errors import CannotRun
from conformance.descriptions.rest import RestApi, pinned
from conformance.suites.guest import fixed_checks

TARGET = 0.95
_IN_ONE_FILE = 40
_REASONS = {"deprecated": "GitHub has deprecated it", "body": "its body is no JSON object"}


def api() -> RestApi:
    return pinned().for_headers(built_in().api.headers)


def obstacles(ids: Sequence[str], folder: Path, areas: Sequence[str] = ()) -> dict[str, str | None]:
    """Why each operation's entry is not ready, or None. `areas` limits the cases that are built."""
    file = folder / "added.yaml"
    file.write_text(contract_file(api(), ids, taken=built_in().tools), encoding="utf-8")
    try:
        contract = load([file])
    except CannotRun as error:
        if len(ids) == 1:
            return {ids[0]: f"it does not load: {str(error).split(': ', 2)[-1]}"}
        half = len(ids) // 2
        return obstacles(ids[:half], folder, areas) | obstacles(ids[half:], folder, areas)
    added = contract.having(lambda tool: tool.name not in built_in().tools)
    return {id: _obstacle(contract, tool, areas) for id, tool in zip(ids, added, strict=True)}


def _obstacle(contract: Contract, tool: Tool, areas: Sequence[str]) -> str | None:
    if mismatches := Descriptions().compare(tool).mismatches:
        return _kind_of(min(mismatches, key=lambda each: each.subject not in _REASONS))
    alone = replace(contract, tools={tool.name: tool}, below=())
    checks = [check for check in fixed_checks(alone) if check.tool and (not areas or check.area in areas)]
    return None if sum(1 for check in checks for _ in check.cases()) else "it yields no case"


def _kind_of(mismatch: Mismatch) -> str:
    if "never sends" in mismatch.problem:
        return "it requires a value that a contract file cannot state"
    return _REASONS.get(mismatch.subject, mismatch.problem)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.add", description=__doc__)
    parser.add_argument("areas", nargs="*", help="build only the cases of these areas, such as `calls`")
    areas, ids, by_reason = parser.parse_args().areas, list(api().operations), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(ids), _IN_ONE_FILE):
            for id, reason in obstacles(ids[start : start + _IN_ONE_FILE], Path(folder), areas).items():
                by_reason[reason].append(id)
    ready, total = len(by_reason.pop(None, ())), len(ids)
    for reason, failed in sorted(by_reason.items(), key=lambda each: -len(each[1])):
        print(f"{len(failed):4}  {reason}: {', '.join(failed)}")
    print(f"{ready:,} of {total:,} entries are ready: {ready / total:.1%}. The target is {TARGET:.0%}.")
    return int(ready / total < TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
