"""What a campaign prints: its progress, its findings and its counts."""

import time
from collections.abc import Mapping

from rich.console import Console
from rich.table import Table
from rich.text import Text

from conformance.app.fuzz.campaign import Campaign, FindingSummary, Tally
from conformance.contract.requirements import REQUIREMENTS
from conformance.core.escape import visible
from conformance.reports import text
from conformance.reports.progress import BAR_SECONDS, LINE_SECONDS
from conformance.suites.literals.dictionary import Dictionary


def dictionary_line(dictionary: Dictionary) -> str:
    cut = f" ({dictionary.left_out:,} more are left out)" if dictionary.left_out else ""
    words, files = (
        text.plural(len(dictionary.constants), "constant"),
        text.plural(len(dictionary.files), "file"),
    )
    return f"{words}{cut} from {files}"


def status(campaign: Campaign) -> str:
    rate = campaign.total.inputs / max(campaign.seconds, 0.001)
    return (
        f"{text.plural(campaign.total.inputs, 'input')} in {campaign.seconds:.1f} s ({rate:,.0f} a second), "
        f"{text.plural(len(campaign.summaries), 'finding')}"
    )


class Ticker:
    """One line that rewrites itself on a terminal, and a line now and then in a log."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._shown = time.monotonic()

    def __call__(self, campaign: Campaign) -> None:
        live = self._console.is_interactive
        if (now := time.monotonic()) - self._shown >= (BAR_SECONDS if live else LINE_SECONDS):
            self._shown = now
            self._console.print(status(campaign).ljust(70 if live else 0), end="\r" if live else "\n")


def print_finding(console: Console, found: FindingSummary, more: list[tuple[str, str]]) -> None:
    finding = found.finding
    word, colour = ("FAILED", "red") if finding.level == "MUST" else ("WARNED", "yellow")
    console.print(Text.assemble("\n", (word, f"bold {colour}"), (f" {text.headline(finding)}", "bold")))
    lines = [
        (finding.level, REQUIREMENTS[finding.requirement].text),
        (
            "affects",
            f"{text.plural(found.inputs, 'input')} in {text.plural(len(found.tools), 'tool')}",
        ),
        ("found by", found.check_id),
        *text.evidence(finding),
        *more,
    ]
    for label, line in lines:
        console.print(Text.assemble((f"  {label:<11}", "dim"), line))


def print_counts(console: Console, campaign: Campaign) -> None:
    for title, tallies in (("tool", campaign.by_tool), ("rule", campaign.by_rule)):
        console.print()
        console.print(_table(title, tallies), soft_wrap=False)
    for reason, count in campaign.not_applicable.most_common():
        console.print(f"Not run, {text.plural(count, 'input')}: {visible(reason)}")


def _table(title: str, tallies: Mapping[str, Tally]) -> Table:
    table = Table(title, box=None, pad_edge=False)
    for column in ("inputs", "to reject", "with a finding"):
        table.add_column(column, justify="right")
    for name, tally in sorted(tallies.items()):
        table.add_row(name, *(f"{n:,}" if n else "-" for n in (tally.inputs, tally.rejected, tally.findings)))
    return table
