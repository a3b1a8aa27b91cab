"""Packs a report for script/data.js. Thousands of checks share a few texts, so each is stored once."""

from collections.abc import Hashable
from itertools import groupby, starmap

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.escape import visible
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Difference
from conformance.engine.groups import GroupKey, Occurrence, key_of_group, keyed_occurrences, rerun_command
from conformance.engine.results import CheckResult, Report
from conformance.reports import extent, marking, text

NO_TOOL = "(no tool)"
_NO_FINDING = Finding("", "")


def page_data(report: Report) -> dict[str, object]:
    packer = _Packer(report)
    folders = [
        [*place, [packer.check(result) for result in results]]
        for place, results in groupby(report.results, _place)
    ]
    named = {name for result in report.results for name in result.requirements}
    named |= {finding.requirement for result in report.results for finding in result.all_findings}
    named |= report.skipped_requirements.keys()
    return {
        "requirements": [
            [name, REQUIREMENTS[name].level, REQUIREMENTS[name].text, status, visible(account), name in named]
            for name, (status, account) in extent.standings(report).items()
        ],
        "groups": [
            [group.status, group.requirement, visible(group.cause), visible(group.example_id)]
            for group in report.findings
        ],
        "filteredOut": report.filtered_out,
        "folders": folders,
        "shared": list(packer.shared),
    }


def _place(result: CheckResult) -> tuple[str, str]:
    folder, slash, _ = visible(result.id).rpartition("/")
    return folder + slash, visible(result.tool or NO_TOOL)


class _Packer:
    def __init__(self, report: Report) -> None:
        self.shared: dict[Hashable, int] = {}
        self._report = report
        self._groups = {
            key_of_group(group.status, group.example): index for index, group in enumerate(report.findings)
        }

    def check(self, result: CheckResult) -> list[object]:
        gaps = tuple((visible(gap.name), visible(gap.reason), gap.accepted) for gap in result.gaps)
        rerun = self._rerun(result, _NO_FINDING)
        outcome = result.status, result.requirements, visible(result.reason), rerun, gaps
        return [
            visible(result.id).rpartition("/")[2],
            self._index(outcome),
            *starmap(self._finding, keyed_occurrences(result, self._report.selection.strict)),
        ]

    def _finding(self, key: GroupKey, seen: Occurrence) -> list[int]:
        finding = seen.finding
        about = finding.requirement, visible(finding.cause), visible(finding.consequence)
        return [
            self._groups[key],
            self._index((*about, text.hardening_note(finding, seen.status), finding.severity)),
            self._index(tuple(map(_row, finding.differences))),
            self._index(None if finding.params is None else _lines(finding.params)),
            self._index(self._rerun(seen.result, finding)),
            *(self._index(_lines(each)) for each in (text.detail_of(finding), finding.log, seen.reason)),
        ]

    def _rerun(self, result: CheckResult, finding: Finding) -> tuple[str, ...]:
        """Gives the command with the check's id cut out, which makes it the same for nearly all checks."""
        return tuple(rerun_command(self._report, result.id, finding).split(visible(result.id)))

    def _index(self, value: Hashable) -> int:
        return self.shared.setdefault(value, len(self.shared))


def _row(difference: Difference) -> tuple[str, ...]:
    """Gives the place, and then the two sides. Marked sides come with the text that they share."""
    sides: tuple[str, ...] = difference.expected, difference.actual
    if parts := marking.marked(difference):
        sides = parts.expected, parts.actual, parts.before, parts.after, parts.remark
    return tuple(map(_lines, (difference.where, *sides)))


def _lines(content: str) -> str:
    return visible(content, keep="\n\t")
