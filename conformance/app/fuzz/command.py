"""`ghconform fuzz`, and what `ghconform diff` shares with it: from the flags to a printed summary."""

import math
import secrets
import sys
from argparse import Namespace
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from msgspec.structs import replace

from conformance import __version__
from conformance.app.build import build_target
from conformance.app.fuzz import summary
from conformance.app.fuzz.campaign import Campaign, FindingSummary, Group
from conformance.app.fuzz.corpus import Corpus, default_folder
from conformance.app.literals import dictionary_of
from conformance.contract import Contract
from conformance.contract.model import Tool
from conformance.core.errors import CannotRun
from conformance.core.escape import visible
from conformance.core.findings import Finding
from conformance.core.settings import Settings
from conformance.engine.checks import Check
from conformance.engine.groups import command_line, flag
from conformance.engine.plan import Plan
from conformance.engine.results import Run, Selection, SuiteInfo, TargetInfo
from conformance.engine.runner import run_plan
from conformance.engine.selection import select
from conformance.engine.target import Target
from conformance.engine.trials import RandomCheck
from conformance.reports import files, terminal
from conformance.reports.saved_cases import save_example
from conformance.reports.text import plural
from conformance.suites.literals.checks import search_checks
from conformance.suites.literals.drafts import Draft
from conformance.suites.literals.search import EndlessSearch
from conformance.suites.properties.catalogue import properties

DEFAULT_SECONDS = 60


def fuzz(arguments: Namespace, contract: Contract, settings: Settings, replay_flags: list[str]) -> int:
    run = FuzzRun(arguments, contract, [settings])
    run.choose()
    target = build_target(settings, contract)
    corpus = Corpus(arguments.corpus or default_folder(target.label))
    # A seed alone must repeat a run, so it sets aside a corpus that the user has not named.
    keeps_corpus = arguments.keeps_corpus and (arguments.corpus or arguments.fuzz_seed is None)
    if keeps_corpus:
        files.check_writable({"corpus": corpus.folder / "tool.json"})
        run.earlier_corpus = {tool: corpus.read(tool) for tool in run.chosen_tools}
    campaign = run.campaign()

    def examined() -> list[str]:
        return [tool for tool, tally in campaign.by_tool.items() if tally.inputs > tally.rejected]

    def gaps() -> list[str]:
        advice = "Raise the budget, or choose tools with --tools."
        return run.gaps(campaign, examined(), "No valid input was put to", advice)

    try:
        run.run(campaign, target, campaign.rounds(run.generated))
    finally:
        notes = _keep(corpus, run) if keeps_corpus else []
        run.print_summary(campaign, lambda finding: replay_flags, examined(), gaps(), notes)
    if any(settings.strict or each.finding.level == "MUST" for each in campaign.summaries.values()):
        return 1
    return 2 if gaps() else 0


def _keep(corpus: Corpus, run: "FuzzRun") -> list[str]:
    """Writes the corpus, and gives the line that says so. A target without feedback has none."""
    kept = {tool: search.corpus for tool, search in run.searches.items() if search.corpus}
    try:
        for tool, drafts in kept.items():
            corpus.write(tool, drafts)
    except (OSError, CannotRun) as error:
        return [f"The corpus was not saved: {error}"]
    read, written = (sum(map(len, each.values())) for each in (run.earlier_corpus, kept))
    return [f"Corpus: started from {plural(read, 'call')}, and kept {written:,} in {corpus.folder}"] * bool(
        kept
    )


class FuzzRun:
    """One run of `fuzz` or `diff`. Create it before any guest starts, so that bad flags are refused first."""

    def __init__(self, arguments: Namespace, contract: Contract, targets: Sequence[Settings]) -> None:
        files.check_writable({"save-cases": arguments.findings / "case.json"})
        self._arguments = arguments
        self._contract = contract
        self._settings = targets[0]
        self._saved: dict[Group, Path] = {}
        self.seed: int = secrets.randbelow(10**9) if arguments.fuzz_seed is None else arguments.fuzz_seed
        self._dictionary = dictionary_of(contract, *(targets if arguments.dictionary else ()))
        self.generated: list[RandomCheck] = [*properties(contract, 0, 1)]
        self.generated += search_checks(contract, self._search_of) if arguments.dictionary else ()
        self.chosen_tools: set[str] = set()
        self.earlier_corpus: dict[str, list[Draft]] = {}
        self.searches: dict[str, EndlessSearch] = {}

    def _search_of(self, tool: Tool) -> EndlessSearch:
        if tool.name not in self.searches:
            earlier = self.earlier_corpus.get(tool.name, ())
            self.searches[tool.name] = EndlessSearch(tool, self._dictionary, earlier)
        return self.searches[tool.name]

    def choose(self, others: Sequence[Check] = ()) -> list[Check]:
        """Applies `--only` and `--tools` to the random checks and to `others`. Gives the chosen others."""
        arguments = self._arguments
        chosen = select([*others, *self.generated], arguments.patterns or (), arguments.tool_names or ())
        self.chosen_tools = {check.tool for check in chosen if check.tool}
        ids = {check.id for check in chosen}
        self.generated = [each for each in self.generated if each.id in ids]
        return [check for check in others if check.id in ids]

    def campaign(self) -> Campaign:
        arguments = self._arguments
        return Campaign(
            self.seed,
            max_inputs=arguments.inputs or math.inf,
            max_seconds=arguments.seconds or (math.inf if arguments.inputs else DEFAULT_SECONDS),
            fail_fast=arguments.stop_at_first,
            on_input=summary.Ticker(terminal.make_console(stderr=True)),
            on_new_finding=self._save,
        )

    def run(self, campaign: Campaign, target: Target, checks: Iterable[Check]) -> None:
        """Runs the checks on the same loop as a certification, with no known failures and no report."""
        words = f", and {summary.dictionary_line(self._dictionary)}" if self._arguments.dictionary else ""
        terminal.make_console(stderr=True).print(f"Fuzzing with seed {self.seed}{words}")
        run = Run(
            suite=SuiteInfo(__version__, "", 0),
            target=TargetInfo(target.label, "", target.profile),
            seed=self.seed,
            selection=Selection(1, 1),
            command=(),
        )
        plan = Plan(replace(self._settings, fail_fast=False), target, [], [], run, listener=campaign)
        try:
            # What an implementation prints in this process must not mix with the report.
            with redirect_stdout(sys.stderr):
                stops = run_plan(plan, campaign.ended, checks).stops
        finally:
            campaign.finish()
        for stop in reversed(stops):
            if stop.kind == "interrupted":
                campaign.stopped_because = stop.kind
                raise KeyboardInterrupt
            campaign.stopped_because = stop.reason
            if stop.kind == "harness-error":
                raise CannotRun("\n".join(filter(None, [stop.reason, stops[0].detail])))
        if campaign.not_applicable and not campaign.total.inputs:
            raise CannotRun("no input was put to the implementation")

    def gaps(
        self,
        campaign: Campaign,
        examined: Collection[str | None],
        opening: str,
        advice: str,
        quote: Callable[[str], str] = str,
    ) -> list[str]:
        """Names the chosen tools that were not examined in full. Any gap keeps the run from passing."""
        missed = [quote(tool) for tool in sorted(self.chosen_tools.difference(examined))]
        gaps = [f"{opening} {plural(len(missed), 'tool')}: {', '.join(missed)}. {advice}"] if missed else []
        return gaps + [f"Not run: {quote(reason)}." for reason in dict.fromkeys(campaign.given_up.values())]

    def print_summary(
        self,
        campaign: Campaign,
        replay_flags: Callable[[Finding], list[str]],
        examined: Collection[str | None],
        gaps: Sequence[str],
        notes: Sequence[str] = (),
    ) -> None:
        if not campaign.spent and isinstance(sys.exception(), CannotRun):
            return  # The target did not start, and its error says all that there is to say.
        console = terminal.make_console()
        summary.print_counts(console, campaign)
        for group, found in campaign.summaries.items():
            lines = []
            if path := self._saved.get(group):
                words = ["ghconform", "certify", *replay_flags(found.finding), *flag("cases", str(path))]
                lines = [
                    ("saved", visible(str(path))),
                    ("replay", command_line([*words, "--only", "custom/*"])),
                ]
            summary.print_finding(console, found, lines)
        early = [f"Stopped early: {campaign.stopped_because}."] if campaign.stopped_because else []
        every_tool = plural(len({*self._contract.tools, *self.chosen_tools}), "tool")
        last = f"Seed {self.seed}: {summary.status(campaign)}; "
        last += f"examined {len(self.chosen_tools.intersection(examined))} of {every_tool}"
        last += ", narrowed by a filter" if self._arguments.patterns or self._arguments.tool_names else ""
        for line in ["", *notes, *early, *gaps, f"{last}. INCOMPLETE" if gaps else last]:
            console.print(visible(line))

    def _save(self, found: FindingSummary) -> None:
        if found.finding.case is not None:
            self._saved[found.finding.group] = save_example(found.finding, self._arguments.findings)
