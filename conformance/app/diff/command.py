"""`ghconform diff`: from two guests to findings, and to release notes."""

import random
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import closing, redirect_stdout
from pathlib import Path

from conformance.app.build import build_target
from conformance.app.diff import notes
from conformance.app.diff.survey import DeclaredCheck, Survey
from conformance.app.fuzz.campaign import FIXED, Campaign, Tally
from conformance.app.fuzz.command import FuzzRun
from conformance.app.fuzz.literals import literals_of
from conformance.app.planning import rerun_flags
from conformance.contract import Contract
from conformance.core.documents import write_atomically
from conformance.core.errors import CannotRun, NotApplicable
from conformance.core.findings import Finding
from conformance.core.inputs import note_input
from conformance.core.settings import Settings
from conformance.engine.checks import Check
from conformance.reports import files
from conformance.reports.text import plural
from conformance.suites.guest import fixed_checks
from conformance.targets.package.contents import Package

INPUTS_FOR_NOTES = 10_000
_WHY_NOT_COMPARED = (
    "Neither guest finished a valid call there, or the budget ran out first; "
    "--tools chooses the tools to compare."
)


def diff(arguments: Namespace, contract: Contract, sides: Sequence[Settings]) -> int:
    if arguments.notes:
        _check_output(arguments.notes, sides)
        # The same two guests then give the same notes.
        arguments.fuzz_seed = arguments.fuzz_seed or 0
        arguments.inputs = arguments.inputs or (None if arguments.seconds else INPUTS_FOR_NOTES)
    run = FuzzRun(arguments, contract, sides)
    first, second = (build_target(side, contract) for side in sides)

    def replay_flags(finding: Finding) -> list[str]:
        strict = ["--strict"] if finding.level == "SHOULD" else []
        return ["--no-config", *rerun_flags(sides[finding.cause.startswith("B ")]), *strict]

    def gaps(quote: notes.Quote = str) -> list[str]:
        """What was chosen and could not be compared. Any of it keeps the run from being green."""
        found = run.reach.gaps("Nothing was compared in", _WHY_NOT_COMPARED, quote)
        if survey.gave_up:
            found.append("A guest kept giving no outcome, so not all that the schemas declare was tried.")
        if declared and survey.has_no_description:
            found.append("Neither guest gave its schema, so the schemas were not compared.")
        if campaign.stopped_because and not found:
            found.append("The run ended before its budget was spent.")
        return found

    def summary() -> list[str]:
        comparison = survey.comparison
        lines = [f"A is {first.label}", f"B is {second.label}"]
        lines += [
            *notes.terminal_lines(survey.ledger.entries(), has_gaps=bool(gaps())),
            *_beyond_the_budget(campaign),
            *_unsteady(survey, str),
        ]
        lines += [f"Allowed, {plural(n, 'input')}: {kind}" for kind, n in comparison.free.most_common()]
        if comparison.shared:
            lines.append(f"Both depart from the contract alike on {plural(comparison.shared, 'input')}")
        return lines

    with closing(first.open()) as one, closing(second.open()) as other:
        with redirect_stdout(sys.stderr):
            try:
                survey = Survey(contract, one, other, run.reach)
            except NotApplicable as error:
                raise CannotRun(str(error)) from None
            chosen = run.choose([*survey.checks(), *fixed_checks(contract)])
            declared = [check.tool for check in chosen if isinstance(check, DeclaredCheck)]
            survey.read_schemas(declared)
        campaign = run.campaign(survey.examine)
        fixed = [check for check in chosen if not isinstance(check, DeclaredCheck)]
        survey.count_schema_calls(run.reach.chosen - {check.tool for check in (*fixed, *campaign.generated)})
        campaign.fixed = fixed if arguments.notes else _spread(fixed, run.seed)
        campaign.all_fixed = bool(arguments.notes)
        campaign.broke_down = lambda: survey.broke_down
        run.run(campaign, replay_flags, gaps, summary)
    if arguments.notes:
        limits = [*gaps(notes.code), *_beyond_the_budget(campaign), *_selection(arguments)]
        limits += [f"The run stopped early: {campaign.stopped_because}."] if campaign.stopped_because else []
        method = " ".join([_method(contract, campaign), *_unsteady(survey, notes.code)])
        text = notes.markdown(first.label, second.label, survey.ledger.entries(), limits, method)
        write_atomically(arguments.notes, text.encode())
    if campaign.discoveries or survey.differ_beyond_contract:
        return 1
    return 2 if gaps() else 0


def _check_output(path: Path, sides: Sequence[Settings]) -> None:
    for side in sides:
        package = Package(Path(side.package)).files().values() if side.package else ()
        for file in (*package, *(file for file, _ in literals_of(side))):
            note_input(file)
    files.check_writable({"markdown": path})


def _spread(checks: Sequence[Check], seed: int) -> list[Check]:
    """Orders the checks so that a small budget meets each tool's plain call, and then some of everything."""
    shuffled = random.Random(seed).sample(checks, len(checks))
    return sorted(shuffled, key=lambda check: check.id != f"calls/{check.tool}/smallest")


def _beyond_the_budget(campaign: Campaign) -> Iterator[str]:
    if left := len(campaign.fixed) - campaign.fixed_done:
        hint = "" if campaign.all_fixed else "; --markdown FILE runs them all"
        yield f"{left:,} of {plural(len(campaign.fixed), 'fixed check')} did not run{hint}."


def _unsteady(survey: Survey, quote: notes.Quote) -> list[str]:
    tools = sorted({tool for tool, _, _ in survey.unsteady})
    where = notes.series(tools, notes.NAMES_IN_A_HEADLINE, quote)
    return [f"Left out is what also varies between equal calls to one guest, in {where}."] if tools else []


def _selection(arguments: Namespace) -> list[str]:
    chosen = [*(arguments.patterns or ()), *(arguments.tool_names or ())]
    return [f"The comparison is limited to {', '.join(map(notes.code, chosen))}."] if chosen else []


def _method(contract: Contract, campaign: Campaign) -> str:
    fixed = campaign.by_rule.get(FIXED, Tally()).inputs
    refused = campaign.not_applicable.total()
    return (
        f"`ghconform diff` read both schemas, and put {plural(fixed, 'fixed case')} and "
        f"{plural(campaign.total.inputs - fixed, 'generated input')} (seed {campaign.seed}) of the contract "
        f"{notes.code(contract.name)} to both guests."
        + (f" One of them could not take {plural(refused, 'further input')}." if refused else "")
    )
