"""Writes a summary in GitHub's Markdown. Others' text goes into code, where no link or tag is live."""

import re
from collections.abc import Iterable, Iterator

from conformance.core.escape import visible
from conformance.engine.results import STATUSES, FindingGroup, Report
from conformance.reports import extent, text
from conformance.reports.decision import Decision, decide, groups_of

SHOWN_CAUSES = 25
SHOWN_ITEMS = 50


def render(report: Report) -> str:
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    scope = extent.scope(report, report.results)
    verdict = (
        text.verdict_words(report) + text.own_contract(report, code_span) + (scope and f"; examined {scope}")
    )
    yield f"# {verdict}: {code_span(report.target.label)}"
    yield " ".join(f"{sentence}." for sentence in (extent.progress(report), text.totals(report)) if sentence)
    yield "\n".join(f"- {label}: {_names(tools)}" for label, tools in extent.written_tools(report).items())
    yield f"Not covered: {'; '.join(map(_sentence, extent.not_covered(report, report.results)))}."
    if decision := decide(report):
        yield from _decision(decision)
    yield _list("Not a whole run", map(code_span, report.incomplete_because))
    yield _list("Stale known failures", (code_span(text.staleness(known)) for known in report.stale))
    yield text.how_to_update(report)
    yield "## Areas"
    yield _area_table(report)
    if report.findings:
        yield f"## Findings\n\n{text.ORDER}"
    for cause in report.findings[:SHOWN_CAUSES]:
        yield from _cause(cause)
    if hidden := len(report.findings[SHOWN_CAUSES:]):
        yield f"… and {text.plural(hidden, 'more finding')}; the HTML and JSON reports hold them all."
    reasons = text.reasons_not_run(report)
    yield _list(
        "Not run", (f"{text.plural(count, 'check')}: {code_span(reason)}" for reason, count in reasons)
    )
    skipped = text.skipped_by_reason(report)
    yield _list(
        "Skipped requirements", (f"{code_span(name)}: {code_span(reason)}" for name, reason in skipped)
    )
    yield _list("The run", (f"{name}: {code_span(value)}" for name, value in text.facts(report).items()))


def _decision(decision: Decision) -> Iterator[str]:
    yield f"## Decision\n\n**{decision.summary}**"
    yield "\n".join(f"- {_sentence(problem)}" for problem in decision.whole_target)
    if decision.safe:
        yield f"### Safe to enable\n\n{_names(decision.safe)}"
    for title, by_reason in groups_of(decision).items():
        yield f"### {title}"
        yield "\n".join(f"- {_names(tools)}: {_sentence(reason)}" for reason, tools in by_reason.items())


def _names(tools: Iterable[str]) -> str:
    return ", ".join(map(code_span, tools))


def _sentence(words: str) -> str:
    """Keeps a sentence's code spans, and makes code of every other word that Markdown could act on."""
    shown = []
    for span, word, stop in re.findall(r"(?:`([^`]+)`|(\S+?))([.,:;]?)(?: +|$)", visible(words)):
        is_plain = re.fullmatch(r"[a-zA-Z0-9'(][a-zA-Z0-9'()-]*|--[a-z-]+", word)
        shown.append((word if is_plain else code_span(span or word)) + stop)
    return " ".join(shown)


def _cause(cause: FindingGroup) -> Iterator[str]:
    level, rule = text.rule_of(cause)
    yield f"### {text.STATUS_WORDS[cause.status].capitalize()}: {cause.requirement} {code_span(cause.cause)}"
    yield _sentence(cause.example.consequence)
    yield text.hardening_note(cause.example, cause.status)
    yield f"**{level}** {rule}"
    reach = text.plural(cause.count, "check") + (f" in {_names(cause.tools)}" if cause.tools else "")
    yield f"Affects {reach}. The example is {code_span(cause.example_id)}."
    yield "\n".join(f"- Symptom: {code_span(each)}" for each in cause.symptoms if len(cause.symptoms) > 1)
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


def fenced(content: str, language: str) -> str:
    ticks = _ticks(content, 3)
    return f"{ticks}{language}\n{content}\n{ticks}" if content else ""
