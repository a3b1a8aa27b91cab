"""Measures the suite on generated faults, each in one tool, one field or one class of characters.

    python -m tests.mutants.systematic [--tools A,B] [--kinds A,B] [--fixed] [--survivors FILE]

Each fault comes with inputs made to show it. It counts only if the contract's model says that it breaks a
MUST on one of them, so no survivor is equivalent. The suite then meets it without those inputs.
It exits with 1 if any survives.
"""

import argparse
import sys
from collections import Counter, defaultdict
from pathlib import Path

from conformance.contract.requirements import guest as req
from conformance.engine.session import GuestSession
from conformance.targets.in_process import InProcessGuest
from tests.built_in import TOOLS
from tests.mutants.kinds import answers, calls, fields, strings, transforms
from tests.mutants.suite import checks
from tests.mutants.wrappers import Call, Wrapped

GENERATORS = (calls, fields, strings, answers, transforms)


def flaws_of(tool):
    return (flaw for generator in GENERATORS for flaw in generator.flaws(tool))


def _session(flaw):
    if flaw.memory is not None:
        flaw.memory.clear()
    return GuestSession(InProcessGuest(Wrapped(flaw.behave)))


def _breaks_a_must(findings):
    """No generated fault is a crash, so one is a slip in its wrapper and kills nothing."""
    return any(finding.level == "MUST" and finding.requirement != req.ANSWERS for finding in findings)


def is_a_fault(flaw):
    session = _session(flaw)
    return any(_breaks_a_must(session.judge(case)) for case in flaw.witnesses())


class Hunter:
    """Puts one tool's checks to its flaws. It leaves out checks that cannot differ, and so is quick."""

    def __init__(self, tool, *, fixed_only=False):
        # Not the sequences across tools: there a flaw would show in another tool than its own.
        own = [
            check
            for check in checks()
            if check.tool == tool.name or (not check.tool and check.area == "dispatch")
        ]
        self._fixed = {check: cases for check in own if (cases := list(check.cases()))}
        self._properties = [] if fixed_only else [check for check in own if not any(check.cases())]
        self._calls = {
            check: list(dict.fromkeys(Call(case.params, case.context, None) for case in cases))
            for check, cases in self._fixed.items()
        }
        first_with = {}
        for check, cases in self._fixed.items():
            for case in cases:
                first_with.setdefault(tuple(repr(exchange.answer) for exchange in case.exchanges), check)
        self._with_new_answers = list(dict.fromkeys(first_with.values()))
        self._by_place = defaultdict(list)
        for check in self._fixed:
            self._by_place[[*check.id.split("/"), "", ""][2]].append(check)
        self._killers = {}

    def killer(self, flaw):
        """A check that the flaw fails, or None."""
        session = _session(flaw)
        for check in self._candidates(flaw):
            if _breaks_a_must(check.run(session)):
                self._killers[flaw.kind, flaw.place] = check
                return check
        return next((check for check in self._properties if _breaks_a_must(check.run(session))), None)

    def _candidates(self, flaw):
        if flaw.memory is not None:
            yield from self._fixed
        else:
            last = self._killers.get((flaw.kind, flaw.place))
            pool = self._with_new_answers if flaw.of_answers else self._fixed
            likely = [*([last] if last else []), *self._by_place.get(flaw.place or None, ())]
            touches = getattr(flaw.behave, "touches", lambda call: True)
            for group in (likely, pool):
                yield from (check for check in group if any(map(touches, self._calls[check])))


def hunt(tools, kinds, fixed_only):
    """Each fault with its tool, and whether it was killed."""
    for tool in tools:
        print(tool.name, file=sys.stderr)
        hunter = Hunter(tool, fixed_only=fixed_only)
        for flaw in flaws_of(tool):
            if (not kinds or flaw.kind in kinds) and is_a_fault(flaw):
                yield tool, flaw, hunter.killer(flaw) is not None


def summary(totals, survivors):
    for (kind, name), where in sorted(survivors.items()):
        more = f" and {len(where) - 3} more" if len(where) > 3 else ""
        yield f"survived  {kind}: {name}: {', '.join(where[:3])}{more}"
    missed = Counter()
    for (kind, _), where in survivors.items():
        missed.update({kind: len(where), "all": len(where)})
    for kind, total in (*sorted(totals.items()), ("all", totals.total())):
        yield f"{kind:26}{total - missed[kind]:>7,} of {total:>6,}  {1 - missed[kind] / total:7.2%}"


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tools", type=lambda names: names.split(","), default=list(TOOLS))
    parser.add_argument("--kinds", type=lambda names: names.split(","))
    parser.add_argument("--fixed", action="store_true", help="leave out the properties")
    parser.add_argument("--survivors", type=Path, help="write every survivor here, one a line")
    options = parser.parse_args(argv)
    if unknown := set(options.tools) - TOOLS.keys():
        parser.error(f"no such tool: {', '.join(sorted(unknown))}")
    totals, survivors = Counter(), defaultdict(list)
    for tool, flaw, killed in hunt(map(TOOLS.get, options.tools), options.kinds, options.fixed):
        totals[flaw.kind] += 1
        if not killed:
            survivors[flaw.kind, flaw.name].append(f"{tool.name}.{flaw.place}".rstrip("."))
    if not totals:
        parser.error("these tools have no fault of these kinds")
    print(*summary(totals, survivors), sep="\n")
    if options.survivors:
        lines = [f"{kind}\t{name}\t{place}\n" for (kind, name), where in survivors.items() for place in where]
        options.survivors.write_text("".join(lines), encoding="utf-8")
    return int(bool(survivors))


if __name__ == "__main__":
    sys.exit(main())
