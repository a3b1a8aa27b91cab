"""Measures every speed target, and exits with 1 if one is missed."""

import argparse
from pathlib import Path
from typing import NamedTuple

from benchmarks import audit, compaction, suite


class Figure(NamedTuple):
    name: str
    value: float
    target: float
    is_floor: bool = False

    @property
    def is_met(self) -> bool:
        return self.value >= self.target if self.is_floor else self.value <= self.target


def figures(component_file: Path | None) -> list[Figure]:
    whole = suite.certification_seconds()
    found = [
        Figure("certify_reference_seconds", whole, 10),
        Figure("ten_more_tools_against_whole", suite.ten_more_tools_seconds() / whole, 4 / 3),
        Figure("contract_check_seconds", suite.contract_check_seconds(), 2),
        Figure("rerun_share_of_whole", suite.rerun_seconds() / whole, 0.1),
        Figure("audit_50_tools_seconds", audit.audit_seconds(), 60),
        Figure("fuzz_inputs_a_second", suite.fuzzed_inputs_a_second(), 700, is_floor=True),
    ]
    found += [Figure(name, value, compaction.TARGETS[name]) for name, value in compaction.measure().items()]
    if component_file:
        from benchmarks import component

        measured = component.measure(component_file)
        found += [
            Figure(f"component_{name}", measured[name], goal) for name, goal in component.TARGETS.items()
        ]
    return found


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("component", type=Path, nargs="?", help="a WebAssembly component to time as well")
    results = figures(parser.parse_args().component)
    for figure in results:
        bound = f"at {'least' if figure.is_floor else 'most'} {figure.target:.2f}"
        print(f"{figure.name:34}{figure.value:10.3f}  {bound:18}{'met' if figure.is_met else 'MISSED'}")
    return int(not all(figure.is_met for figure in results))


if __name__ == "__main__":
    raise SystemExit(main())
