"""Prints the summary that ends a run. Others' text goes in as `Text`, which rich does not read as markup."""

from typing import TextIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from conformance.core.escape import visible
from conformance.engine.results import STATUSES, FindingGroup, Report
from conformance.engine.verdict import left_unchecked
from conformance.reports import extent, text
from conformance.reports.decision import Decision, decide, groups_of

SHOWN_CAUSES = 40
SHOWN_REASONS = 10

STYLES = {
    "passed": "green",
    "failed": "red",
    "warned": "yellow",
    "known-failure": "magenta",
    "not-run": "cyan",
    "certified": "green",
    "not-certified": "red",
    "audit-passed": "green",
    "audit-failed": "red",
    "incomplete": "yellow",
}


def make_console(*, stderr: bool = False, file: TextIO | None = None) -> Console:
    # Soft wrapping keeps a rerun command on one line, so that it can be copied.
    return Console(file=file, stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def print_report(report: Report, console: Console) -> None:
    console.print(f"Not covered: {visible('; '.join(extent.not_covered(report, report.results)))}.")
    decision = decide(report)
    if len(report.findings) > 1:
        console.print(Text(f"\n{text.plural(len(report.findings), 'finding')}. {text.ORDER}", "dim"))
    for cause in report.findings[:SHOWN_CAUSES]:
        _print_cause(cause, console, all_tools=decision is not None)
    if hidden := len(report.findings[SHOWN_CAUSES:]):
        console.print(f"\n… and {text.plural(hidden, 'more finding')}; --html and --json hold them all.")
    _print_notes(report, console)
    console.print()
    console.print(_area_table(report), soft_wrap=False)
    console.print()
    for name, value in text.facts(report).items():
        console.print(labelled(name, visible(value)))
    console.print()
    _print_verdict(report, console)
    if decision:
        _print_decision(decision, console)


def _print_verdict(report: Report, console: Console) -> None:
    if progress := extent.progress(report):
        console.print(Text(f"{progress}.", "bold"))
    for label, tools in extent.written_tools(report).items():
        console.print(f"  {label}: {visible(', '.join(tools))}")
    verdict = Text(text.verdict_words(report).upper(), f"bold {STYLES[report.verdict]}")
    scope = extent.scope(report, report.results)
    totals = f"  {scope and f'examined {scope}; '}{text.totals(report)} ({report.seconds:.1f} s)"
    console.print(Text.assemble(verdict, visible(text.own_contract(report)), totals))
    for line in text.at_most((f"Not a whole run: {gap}." for gap in report.incomplete_because), SHOWN_CAUSES):
        console.print(f"  {visible(line)}")
    if advice := text.how_to_close_gaps(report):
        console.print(f"  {visible(advice)}")
    if report.counts["known-failure"] and left_unchecked(report):
        console.print("  Known failures do not excuse checks that were not run.")


def _print_decision(decision: Decision, console: Console) -> None:
    console.print(Text(f"\n{decision.summary}", "bold"))
    for problem in decision.whole_target:
        console.print(f"  - {visible(problem)}")
    if decision.safe:
        console.print(Text(f"\nSafe to enable ({len(decision.safe)})", "bold green"))
        console.print(f"  {visible(', '.join(decision.safe))}")
    for title, by_reason in groups_of(decision).items():
        colour = "red" if title == "Switch off" else "cyan"
        console.print(Text(f"\n{title} ({sum(map(len, by_reason.values()))})", f"bold {colour}"))
        for reason, tools in by_reason.items():
            console.print(Text.assemble("  - ", (visible(", ".join(tools)), "bold"), f": {visible(reason)}"))


def _print_cause(cause: FindingGroup, console: Console, *, all_tools: bool) -> None:
    status = (text.STATUS_WORDS[cause.status].upper(), f"bold {STYLES[cause.status]}")
    console.print(Text.assemble("\n", status, (f" {cause.requirement}: {visible(cause.cause)}", "bold")))
    about = [
        ("effect", cause.example.consequence),
        ("hardening", text.hardening_note(cause.example, cause.status)),
        text.rule_of(cause),
        ("affects", text.reach(cause, whole=all_tools)),
        *(("symptom", symptom) for symptom in cause.symptoms if len(cause.symptoms) > 1),
    ]
    lines = [(label, visible(line)) for label, line in about if line]
    if cause.status == "known-failure":
        lines += [("reason", visible(reason)) for reason in cause.reasons]
    else:
        lines += [("example", visible(cause.example_id)), *text.evidence(cause.example)]
        lines.append(("rerun", cause.rerun))
    for label, line in lines:
        console.print(Text("  ") + labelled(label, line))


def labelled(label: str, line: str) -> Text:
    style = {"  expected": "green", "  actual": "red", "  differs": "yellow", "effect": "bold"}.get(label, "")
    return Text.assemble((f"{label:<10} ", "dim"), (line, style))


def _print_notes(report: Report, console: Console) -> None:
    reasons = [f"{text.plural(count, 'check')}: {reason}" for reason, count in text.reasons_not_run(report)]
    stale = text.at_most(map(text.staleness, report.stale), SHOWN_CAUSES)
    sections = [
        ("Stale known failures", "red", [*stale, text.how_to_update(report)] if stale else []),
        ("Not run", "cyan", text.at_most(reasons, SHOWN_REASONS)),
        ("Skipped requirements", "cyan", [": ".join(pair) for pair in text.skipped_by_reason(report)]),
        (
            "Faults of the harness",
            "red",
            [line for stop in report.stops for line in stop.detail.splitlines()],
        ),
    ]
    for title, colour, lines in sections:
        if lines:
            console.print(Text(f"\n{title}", f"bold {colour}"))
            console.print("\n".join(f"  - {visible(line)}" for line in lines))


def _area_table(report: Report) -> Table:
    table = Table("area", box=None, pad_edge=False)
    for status in STATUSES:
        table.add_column(text.STATUS_WORDS[status], justify="right")
    for area, counts in text.counts_by_area(report.results).items():
        cells = (Text(f"{counts[s]:,}", STYLES[s]) if counts[s] else Text("-", "dim") for s in STATUSES)
        table.add_row(Text(visible(area)), *cells)
    return table
