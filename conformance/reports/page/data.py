"""Packs a report for script/data.js. Thousands of checks share a few texts, so each is stored once."""

from collections.abc import Hashable
from itertools import groupby

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.escape import visible
from conformance.core.findings import Finding
from conformance.engine.groups import Occurrence, occurrences, rerun_command
from conformance.engine.results import CheckResult, Report
from conformance.reports import text

NO_TOOL = "(no tool)"
_NO_FINDING = Finding("", "")


def page_data(report: Report) -> dict[str, object]:
    packer = _Packer(report)
    folders = [
        [*place, [packer.check(result) for result in results]]
        for place, results in groupby(report.results, _place)
    ]
    named = {name for result in report.results for name in result.requirements}
    named |= {group.requirement for group in report.findings}
    return {
        "requirements": [
            [name, requirement.level, requirement.text]
            for name, requirement in sorted(REQUIREMENTS.items())
            if name in named
        ],
        "groups": [
            [group.status, group.requirement, visible(group.cause), visible(group.example_id)]
            for group in report.findings
        ],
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
            (group.status, group.requirement, group.cause): index
            for index, group in enumerate(report.findings)
        }

    def check(self, result: CheckResult) -> list[object]:
        outcome = result.status, result.requirements, visible(result.reason), self._rerun(result, _NO_FINDING)
        return [
            visible(result.id).rpartition("/")[2],
            self._index(outcome),
            *map(self._finding, occurrences(result, self._report.selection.strict)),
        ]

    def _finding(self, seen: Occurrence) -> list[int]:
        finding = seen.finding
        sides = ((each.where, each.expected, each.actual) for each in finding.differences)
        return [
            self._groups[seen.status, finding.requirement, finding.cause],
            self._index(tuple(tuple(map(_lines, row)) for row in sides)),
            self._index(None if finding.params is None else _lines(finding.params)),
            self._index(self._rerun(seen.result, finding)),
            *(self._index(_lines(each)) for each in (text.detail_of(finding), finding.log, seen.reason)),
        ]

    def _rerun(self, result: CheckResult, finding: Finding) -> tuple[str, ...]:
        """The command with the check's id cut out, which makes it the same for nearly all checks."""
        return tuple(rerun_command(self._report, result.id, finding).split(visible(result.id)))

    def _index(self, value: Hashable) -> int:
        return self.shared.setdefault(value, len(self.shared))


def _lines(content: str) -> str:
    return visible(content, keep="\n\t")
