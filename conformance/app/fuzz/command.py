"""What `ghconform fuzz` and `ghconform diff` share: from flags to a finished campaign."""

import math
import secrets
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

from conformance.app.fuzz import summary
from conformance.app.fuzz.campaign import Campaign, Discovery
from conformance.contract import Contract
from conformance.core.errors import CannotRun
from conformance.core.escape import visible
from conformance.core.findings import Finding
from conformance.engine.groups import command_line, flag
from conformance.engine.selection import select
from conformance.reports import files, terminal
from conformance.reports.saved_cases import save_example
from conformance.suites.properties.catalogue import properties
from conformance.suites.properties.check import Property
from conformance.suites.properties.explore import Examine

DEFAULT_SECONDS = 60


def chosen_properties(contract: Contract, arguments: Namespace) -> list[Property]:
    """Refuses bad flags before any implementation starts."""
    files.check_writable({"save-cases": arguments.findings / "case.json"})
    suite = list(properties(contract, 0, 1))
    chosen = {check.id for check in select(suite, arguments.patterns or (), arguments.tool_names or ())}
    return [prop for prop in suite if prop.id in chosen]


def run_campaign(
    arguments: Namespace,
    chosen: list[Property],
    examine: Examine,
    replay_flags: Callable[[Finding], list[str]],
    notes: Callable[[], list[str]] = list,
) -> Campaign:
    console, log = terminal.make_console(), terminal.make_console(stderr=True)
    seed = secrets.randbelow(10**9) if arguments.fuzz_seed is None else arguments.fuzz_seed
    saved: dict[tuple[str, str], Path] = {}

    def save(discovery: Discovery) -> None:
        saved[discovery.finding.group] = save_example(discovery.finding, arguments.findings)

    campaign = Campaign(
        chosen,
        examine,
        seed,
        max_inputs=arguments.inputs or math.inf,
        max_seconds=arguments.seconds or (math.inf if arguments.inputs else DEFAULT_SECONDS),
        fail_fast=arguments.stop_at_first,
        on_input=summary.Ticker(log),
        on_discovery=save,
    )
    log.print(f"Fuzzing with seed {seed}")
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
            summary.print_discovery(console, discovery, path, command_line([*words, "--only", "custom/*"]))
        early = [f"Stopped early: {campaign.stopped_because}."] if campaign.stopped_because else []
        for line in ["", *notes(), *early, f"Seed {seed}: {summary.status(campaign)}"]:
            console.print(visible(line))
    if not campaign.total.inputs:
        raise CannotRun("no input was put to the implementation")
    return campaign
