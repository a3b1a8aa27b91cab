"""What `ghconform fuzz` and `ghconform diff` share: from flags to a finished campaign."""

import math
import secrets
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from conformance.app.fuzz import summary
from conformance.app.fuzz.campaign import Campaign, Discovery
from conformance.app.fuzz.dictionary import Dictionary
from conformance.app.fuzz.literals import literals_of
from conformance.app.fuzz.reach import Reach
from conformance.app.fuzz.schedule import Generated
from conformance.app.fuzz.sweeps import sweeps
from conformance.contract import Contract
from conformance.core.errors import CannotRun
from conformance.core.escape import visible
from conformance.core.findings import Finding
from conformance.core.settings import Settings
from conformance.engine.checks import Check
from conformance.engine.groups import command_line, flag
from conformance.engine.selection import select
from conformance.reports import files, terminal
from conformance.reports.saved_cases import save_example
from conformance.suites.properties.catalogue import properties
from conformance.suites.properties.explore import Examine

DEFAULT_SECONDS = 60


class FuzzRun:
    """One run of `fuzz` or `diff`. Create it before any guest starts, so that bad flags are refused first."""

    def __init__(self, arguments: Namespace, contract: Contract, targets: Sequence[Settings]) -> None:
        files.check_writable({"save-cases": arguments.findings / "case.json"})
        self._arguments = arguments
        self.reach = Reach(contract.tools, is_filtered=bool(arguments.patterns or arguments.tool_names))
        self.seed: int = secrets.randbelow(10**9) if arguments.fuzz_seed is None else arguments.fuzz_seed
        read = (file for target in targets if arguments.dictionary for file in literals_of(target))
        self._dictionary = Dictionary(contract, dict(read).items())
        self._generated: list[Generated] = [
            *properties(contract, 0, 1),
            *sweeps(contract, self._dictionary, self.seed),
        ]

    def choose(self, others: Sequence[Check] = ()) -> list[Check]:
        """Applies `--only` and `--tools` to the generated inputs and to `others`, and gives the chosen."""
        arguments = self._arguments
        chosen = select([*others, *self._generated], arguments.patterns or (), arguments.tool_names or ())
        self.reach.chosen = {check.tool for check in chosen if check.tool}
        ids = {check.id for check in chosen}
        self._generated = [each for each in self._generated if each.id in ids]
        return [check for check in others if check.id in ids]

    def campaign(self, examine: Examine) -> Campaign:
        arguments = self._arguments
        return Campaign(
            self._generated,
            examine,
            self.seed,
            max_inputs=arguments.inputs or math.inf,
            max_seconds=arguments.seconds or (math.inf if arguments.inputs else DEFAULT_SECONDS),
            fail_fast=arguments.stop_at_first,
        )

    def run(
        self,
        campaign: Campaign,
        replay_flags: Callable[[Finding], list[str]],
        gaps: Callable[[], list[str]],
        notes: Callable[[], list[str]] = list,
    ) -> None:
        """Runs the campaign and prints its summary. `gaps` says what was left unexamined."""
        console, log = terminal.make_console(), terminal.make_console(stderr=True)
        saved: dict[tuple[str, str], Path] = {}

        def save(discovery: Discovery) -> None:
            saved[discovery.finding.group] = save_example(discovery.finding, self._arguments.findings)

        campaign.on_input, campaign.on_discovery = summary.Ticker(log), save
        log.print(f"Fuzzing with seed {self.seed}" + f", and {self._dictionary}" * self._arguments.dictionary)
        try:
            # What an implementation prints in this process must not mix with the report.
            with redirect_stdout(sys.stderr):
                campaign.run()
        except KeyboardInterrupt:
            campaign.stopped_because = "interrupted"
            raise
        finally:
            summary.print_counts(console, campaign)
            for cause, path in saved.items():
                discovery = campaign.discoveries[cause]
                words = ["ghconform", "certify", *replay_flags(discovery.finding), *flag("cases", str(path))]
                summary.print_discovery(
                    console, discovery, path, command_line([*words, "--only", "custom/*"])
                )
            early = [f"Stopped early: {campaign.stopped_because}."] if campaign.stopped_because else []
            last = f"Seed {self.seed}: {summary.status(campaign)}; {self.reach}"
            for line in ["", *notes(), *early, *gaps(), f"{last}. INCOMPLETE" if gaps() else last]:
                console.print(visible(line))
        if not campaign.total.inputs and (campaign.generated or campaign.fixed):
            raise CannotRun("no input was put to the implementation")
