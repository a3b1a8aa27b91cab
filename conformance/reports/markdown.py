"""A summary in GitHub's Markdown. Others' text goes into code, where no link, mention or tag is live."""

import re
from collections.abc import Iterable, Iterator

from conformance.core.escape import visible
from conformance.engine.results import STATUSES, FindingGroup, Report
from conformance.reports import text

SHOWN_CAUSES = 25
SHOWN_ITEMS = 50


def render(report: Report) -> str:
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    verdict = text.verdict_words(report) + text.own_contract(report, code_span)
    yield f"# {verdict}: {code_span(report.target.label)}"
    yield " ".join(f"{sentence}." for sentence in (text.progress(report), text.totals(report)) if sentence)
    yield f"Not covered: {'; '.join(map(_plain, text.not_covered(report)))}."
    yield _list("Not a whole run", map(code_span, report.incomplete_because))
    yield _list("Stale known failures", (code_span(text.staleness(known)) for known in report.stale))
    yield text.how_to_update(report)
    yield "## Areas"
    yield _area_table(report)
    if report.findings:
        yield "## Findings"
    for cause in report.findings[:SHOWN_CAUSES]:
        yield from _cause(cause)
    if hidden := len(report.findings[SHOWN_CAUSES:]):
        yield f"… and {text.plural(hidden, 'more finding')}; the HTML and JSON reports hold them all."
    reasons = text.reasons_not_run(report)
    yield _list(
        "Not run", (f"{text.plural(count, 'check')}: {code_span(reason)}" for reason, count in reasons)
    )
    skipped = report.skipped_requirements.items()
    yield _list(
        "Skipped requirements", (f"{code_span(name)}: {code_span(reason)}" for name, reason in skipped)
    )
    yield _list("The run", (f"{name}: {code_span(value)}" for name, value in text.facts(report).items()))


def _cause(cause: FindingGroup) -> Iterator[str]:
    yield f"### {text.STATUS_WORDS[cause.status].capitalize()}: {cause.requirement} {code_span(cause.cause)}"
    yield f"**{cause.level}** {cause.text}"
    yield f"Affects {code_span(text.reach(cause))}. The smallest example is {code_span(cause.example_id)}."
    yield "\n".join(f"- Reason: {code_span(reason)}" for reason in cause.reasons)
    yield fenced(text.evidence_block(cause.example), "text")
    yield fenced(cause.rerun, "sh")


def _area_table(report: Report) -> str:
    rows = [["area", *text.STATUS_WORDS.values()], ["---", *["--:"] * len(STATUSES)]]
    for area, counts in text.counts_by_area(report.results).items():
        rows.append([code_span(area).replace("|", r"\|"), *(f"{counts[status]:,}" for status in STATUSES)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _list(title: str, items: Iterable[str]) -> str:
    lines = [f"- {item}" for item in text.at_most(items, SHOWN_ITEMS)]
    return "\n".join([f"## {title}\n", *lines]) if lines else ""


def _ticks(content: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", content))])


def code_span(content: str) -> str:
    ticks = _ticks(content, 1)
    padding = " " if "`" in content or not content else ""
    return f"{ticks}{padding}{visible(content)}{padding}{ticks}"


def _plain(phrase: str) -> str:
    """For our own words, which may hold a name from a stored report."""
    return phrase if re.fullmatch(r"[\w ,'()-]+", phrase) else code_span(phrase)


def fenced(content: str, language: str) -> str:
    ticks = _ticks(content, 3)
    return f"{ticks}{language}\n{content}\n{ticks}" if content else ""
