"""Measures the speed targets, and exits with 1 if one is missed."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchmarks import audit, side_by_side, suite
from benchmarks.side_by_side import CannotMeasure

T = TypeVar("T")


class Figure(NamedTuple):
    name: str
    value: float
    target: float
    is_floor: bool = False
    note: str = ""

    @property
    def is_met(self) -> bool:
        return self.value >= self.target if self.is_floor else self.value <= self.target

    def __str__(self) -> str:
        bound = f"at {'least' if self.is_floor else 'most'} {self.target:.2f}"
        verdict = "met" if self.is_met else "MISSED"
        return f"{self.name:34}{self.value:10.3f}  {bound:18}{verdict:8}{self.note}".rstrip()


def suite_figures(rounds: int) -> Iterator[Figure]:
    whole = suite.certification_seconds(rounds)
    yield Figure("certify_reference_seconds", whole, 10)
    yield Figure("ten_more_tools_against_whole", suite.ten_more_tools_against_whole(rounds), 4 / 3)
    yield Figure("contract_check_seconds", suite.contract_check_seconds(rounds), 2)
    yield Figure("rerun_share_of_whole", suite.rerun_seconds(rounds) / whole, 0.1)


def compaction_figures() -> list[Figure]:
    from benchmarks import compaction

    return [Figure(name, value, compaction.TARGETS[name]) for name, value in compaction.measure().items()]


def component_figures(file: Path) -> list[Figure]:
    from benchmarks import component

    measured = component.measure(file)
    return [Figure(f"component_{name}", measured[name], goal) for name, goal in component.TARGETS.items()]


def chosen(known: dict[str, T], names: list[str] | None) -> dict[str, T]:
    if unknown := [name for name in names or () if name not in known]:
        raise CannotMeasure(f"no benchmark is named {', '.join(unknown)}; there are {', '.join(known)}")
    return {name: known[name] for name in names or known}


def figures_alone(options: argparse.Namespace) -> Iterator[Figure]:
    known = {
        "reference": lambda: suite_figures(options.rounds),
        "audit": lambda: [Figure("audit_50_tools_seconds", audit.audit_seconds(), 60)],
        "fuzz": lambda: [Figure("fuzz_inputs_a_second", suite.fuzzed_inputs_a_second(), 700, is_floor=True)],
        "compaction": compaction_figures,
    }
    if options.component:
        known["component"] = lambda: component_figures(options.component)
    for measure in chosen(known, options.only).values():
        yield from measure()


def figures_side_by_side(options: argparse.Namespace) -> Iterator[Figure]:
    certifications = chosen(side_by_side.certifications(options.component), options.only)
    more_flags = [f"--tools={options.tools}"] if options.tools else []
    with side_by_side.scripts_of(options.baseline) as baseline:
        for name, certification in certifications.items():
            ours, theirs = side_by_side.compare(certification, baseline, options.rounds, more_flags)
            note = f"{ours:.1f} s against {theirs:.1f} s" + (f", on {options.tools} alone" * bool(more_flags))
            yield Figure(f"{name}_share_of_baseline", ours / theirs, certification.target, note=note)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("component", type=Path, nargs="?", help="a WebAssembly component to time as well")
    add("--baseline", metavar="PROGRAM|COMMIT", help="time certifications beside this ghconform or commit")
    add("--only", type=lambda names: names.split(","), metavar="A,B", help="run only these benchmarks")
    add("--rounds", type=int, default=3, metavar="N", help="take the median of N certifications (default 3)")
    add("--tools", metavar="A,B", help="with --baseline, certify only these tools, for a quick look")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.tools and not options.baseline:
        parser.error("--tools needs --baseline")
    if options.component and not options.component.is_file():
        parser.error(f"{options.component} is not a file")
    all_met = True
    try:
        for figure in (figures_side_by_side if options.baseline else figures_alone)(options):
            print(figure, flush=True)
            all_met &= figure.is_met
    except CannotMeasure as error:
        parser.exit(2, f"{error}\n")
    return int(not all_met)


if __name__ == "__main__":
    raise SystemExit(main())
