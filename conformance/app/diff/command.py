"""`ghconform diff` runs checks on two guests at once, and reports findings and release notes."""

import random
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from conformance.app.build import build_target
from conformance.app.diff import notes
from conformance.app.diff.session import NEITHER_HAS_OUTCOME, DiffSession, SchemaCheck
from conformance.app.fuzz.campaign import FIXED, Campaign, Tally
from conformance.app.fuzz.command import FuzzRun
from conformance.app.literals import files_of
from conformance.app.planning import rerun_flags
from conformance.contract import Contract
from conformance.core.documents import write_atomically
from conformance.core.errors import CannotRun, NotApplicable
from conformance.core.findings import Finding
from conformance.core.inputs import note_input
from conformance.core.settings import Settings
from conformance.engine.batches import openers_of
from conformance.engine.checks import CaseCheck, Check
from conformance.engine.session import GuestSession
from conformance.engine.target import GuestTarget
from conformance.reports import files
from conformance.reports.text import plural
from conformance.suites.guest import fixed_checks
from conformance.targets.package.contents import Package

INPUTS_FOR_NOTES = 10_000
_WHY_NOT_COMPARED = (
    "Neither guest finished a valid call there, or the budget ran out first; "
    "--tools chooses the tools to compare."
)


@dataclass
class _GuestPair(GuestTarget):
    """Presents both guests as one target. Neither is restarted between checks, so both get the same calls."""

    contract: Contract
    old: GuestTarget
    new: GuestTarget
    timeout: float

    may_keep_state = False

    @property
    def label(self) -> str:
        return f"{self.old.label} against {self.new.label}"

    def digest(self) -> str:
        return self.new.digest()

    @cached_property
    def session(self) -> DiffSession:
        """Opens both guests. This happens before the run, because their schemas decide which checks exist."""
        with ExitStack() as opened:
            old, new = (opened.enter_context(closing(each.open())) for each in (self.old, self.new))
            try:
                with redirect_stdout(sys.stderr):
                    session = DiffSession(self.contract, old, new, self.timeout)
            except NotApplicable as error:
                raise CannotRun(str(error)) from None
            opened.pop_all()
        return session

    def open(self) -> GuestSession:
        return self.session


def diff(arguments: Namespace, contract: Contract, sides: Sequence[Settings]) -> int:
    if arguments.notes:
        _check_output(arguments.notes, sides)
        # With a fixed seed and a fixed number of inputs, the same two guests give the same notes.
        arguments.fuzz_seed = arguments.fuzz_seed or 0
        arguments.inputs = arguments.inputs or (None if arguments.seconds else INPUTS_FOR_NOTES)
    run = FuzzRun(arguments, contract, sides)
    old, new = (build_target(side, contract) for side in sides)
    pair = _GuestPair(contract, old, new, sides[0].call_timeout)
    with closing(pair.session):
        diff_run = _DiffRun(arguments, run, pair)
        try:
            run.run(diff_run.campaign, pair, diff_run.checks())
        finally:
            diff_run.print_summary(sides)
    if arguments.notes:
        write_atomically(arguments.notes, diff_run.release_notes().encode())
    if diff_run.campaign.summaries or pair.session.differ_beyond_contract:
        return 1
    return 2 if diff_run.gaps() else 0


class _DiffRun:
    """Chooses the checks that compare two guests, and reports their results."""

    def __init__(self, arguments: Namespace, run: FuzzRun, pair: _GuestPair) -> None:
        self._arguments, self._run, self._pair, self._session = arguments, run, pair, pair.session
        chosen = run.choose([*self._session.schema_checks(), *fixed_checks(pair.contract)])
        self._schema_checks = [check for check in chosen if isinstance(check, SchemaCheck)]
        self._fixed = [check for check in chosen if isinstance(check, CaseCheck)]
        self._only_declared = run.chosen_tools - {check.tool for check in (*self._fixed, *run.generated)}
        self.campaign = run.campaign()
        self.campaign.ignored = [NEITHER_HAS_OUTCOME.group]

    def checks(self) -> Iterator[Check]:
        """Yields the schema checks, which the budget does not limit, then fixed cases, then random inputs."""
        yield from self.campaign.outside_the_budget(self._schema_checks)
        # Both guests are right to lack a tool that the contract has taken away.
        self._run.chosen_tools -= set(self._pair.contract.removed) - self._compared_tools()
        if self._arguments.notes:
            yield from self.campaign.outside_the_budget(self._fixed)
        else:
            yield from self.campaign.within_share(
                _typical_calls_first(self._fixed, self._run.seed), 0.5 if self._run.generated else 1
            )
        self._session.inputs_are_random = True
        yield from self.campaign.rounds(self._run.generated)

    def gaps(self, quote: notes.Quote = str) -> list[str]:
        """Names what was chosen and could not be compared. Any gap keeps the run from passing."""
        opening = "Nothing was compared in"
        found = self._run.gaps(self.campaign, self._compared_tools(), opening, _WHY_NOT_COMPARED, quote)
        if self._session.gave_up:
            found.append("A guest kept giving no outcome, so not all that the schemas declare was tried.")
        if self._schema_checks and self._session.has_no_description:
            found.append("Neither guest gave its schema, so the schemas were not compared.")
        if self.campaign.stopped_because and not found:
            found.append("The run ended before its budget was spent.")
        return found

    def print_summary(self, sides: Sequence[Settings]) -> None:
        def replay_flags(finding: Finding) -> list[str]:
            strict = ["--strict"] if finding.level == "SHOULD" else []
            return ["--no-config", *rerun_flags(sides[finding.group in oracle.of_new_guest]), *strict]

        oracle, gaps = self._session.oracle, self.gaps()
        lines = [
            f"A is {self._pair.old.label}",
            f"B is {self._pair.new.label}",
            *notes.terminal_lines(self._session.changelog.entries(), has_gaps=bool(gaps)),
            *self._unrun_checks_note(),
            *_nondeterminism_note(self._session, str),
            *(
                f"Allowed, {plural(n, 'input')}: {kind}"
                for kind, n in oracle.allowed_differences.most_common()
            ),
        ]
        if oracle.shared_departures:
            lines.append(
                f"Both depart from the contract alike on {plural(oracle.shared_departures, 'input')}"
            )
        self._run.print_summary(self.campaign, replay_flags, self._compared_tools(), gaps, lines)

    def release_notes(self) -> str:
        campaign, pair = self.campaign, self._pair
        limits = [*self.gaps(notes.code), *self._unrun_checks_note(), *_selection_note(self._arguments)]
        limits += [f"The run stopped early: {campaign.stopped_because}."] if campaign.stopped_because else []
        method = " ".join(
            [_method_note(pair.contract, campaign), *_nondeterminism_note(self._session, notes.code)]
        )
        return notes.markdown(
            pair.old.label, pair.new.label, self._session.changelog.entries(), limits, method
        )

    def _compared_tools(self) -> set[str | None]:
        """Returns the tools that were really compared.

        A call built from the schemas counts only for a tool that has no other check.
        """
        return self._session.compared_tools | (self._session.tools_tried_by_schema & self._only_declared)

    def _unrun_checks_note(self) -> Iterator[str]:
        if left := sum(check.id not in self.campaign.done for check in self._fixed):
            hint = "" if self._arguments.notes else "; --markdown FILE runs them all"
            yield f"{left:,} of {plural(len(self._fixed), 'fixed check')} did not run{hint}."


def _check_output(path: Path, sides: Sequence[Settings]) -> None:
    """Raises if the notes cannot be written, or would overwrite a file of either guest."""
    for side in sides:
        package = Package(Path(side.package)).files().values() if side.package else ()
        for file in (*package, *files_of(side)):
            note_input(file)
    files.check_writable({"markdown": path})


def _typical_calls_first(checks: Sequence[Check], seed: int) -> list[Check]:
    """Shuffles the checks but puts each tool's typical call first, so that a small budget covers all."""
    openers = openers_of(checks)
    shuffled = random.Random(seed).sample(checks, len(checks))
    return sorted(shuffled, key=lambda check: check is not openers.get(check.tool))


def _nondeterminism_note(session: DiffSession, quote: notes.Quote) -> list[str]:
    tools = sorted({tool for tool, _, _ in session.nondeterministic})
    where = notes.series(tools, notes.NAMES_IN_A_HEADLINE, quote)
    note = f"In {where}, some values vary even when one guest gets the same call twice. They are left out."
    return [note] if tools else []


def _selection_note(arguments: Namespace) -> list[str]:
    chosen = [*(arguments.patterns or ()), *(arguments.tool_names or ())]
    return [f"The comparison is limited to {', '.join(map(notes.code, chosen))}."] if chosen else []


def _method_note(contract: Contract, campaign: Campaign) -> str:
    fixed = campaign.by_rule.get(FIXED, Tally()).inputs
    refused = campaign.not_applicable.total()
    return (
        f"`ghconform diff` read both schemas, and put {plural(fixed, 'fixed case')} and "
        f"{plural(campaign.total.inputs - fixed, 'generated input')} (seed {campaign.seed}) of the contract "
        f"{notes.code(contract.name)} to both guests."
        + (f" One of them could not take {plural(refused, 'further input')}." if refused else "")
    )
