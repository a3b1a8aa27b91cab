"""Joins the reports of a run's shards into the report of the whole."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain, zip_longest

from msgspec.structs import replace

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.errors import CannotRun
from conformance.engine.results import CheckResult, EarlyEnd, Report
from conformance.engine.verdict import conclude


def merge(reports: Mapping[str, Report]) -> Report:
    """The keys are file names, for errors. A shard that is given twice counts once."""
    for name, report in reports.items():
        _check_sound(name, report)
    _check_alike(reports)
    parts = sorted(_without_repeats(reports), key=lambda report: report.selection.shards)
    first = parts[0]
    shards = tuple(sorted(index for part in parts for index in part.selection.shards))
    stops = [stop for part in parts for stop in part.stops if stop.kind != "missing-shard"]
    count = first.selection.shard_count
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in shards]:
        stops.append(EarlyEnd("missing-shard", f"there is no report of shard {', '.join(missing)}"))
    run = replace(
        first,
        selection=replace(first.selection, shards=shards),
        started=min(part.started for part in parts),
        seconds=round(sum(part.seconds for part in parts), 2),
        stops=tuple(dict.fromkeys(stops)),
        replies=dict(sorted(sum((Counter(part.replies) for part in parts), Counter()).items())),
    )
    return conclude(run, _in_suite_order(parts))


def _check_sound(name: str, report: Report) -> None:
    if Counter(result.status for result in report.results) != Counter(report.counts):
        raise CannotRun(f"{name}: its results do not add up to its counts")
    named = {finding.requirement for result in report.results for finding in result.all_findings}
    if unknown := named - REQUIREMENTS.keys():
        raise CannotRun(f"{name}: there is no requirement `{min(unknown)}`")


def _identity(report: Report) -> dict[str, object]:
    chosen = report.selection
    return {
        # Not the label: each machine may keep the same file in a folder of its own.
        "the target's digest": report.target.digest,
        "the version of ghconform": report.suite.version,
        "the contract": report.contract and report.contract.digest,
        "--sandbox": "--sandbox" in report.command,
        "seed": report.seed,
        "number of shards": chosen.shard_count,
        "--only": sorted(chosen.only),
        "--tools": sorted(chosen.tools),
        "--examples": chosen.examples,
        "--strict": chosen.strict,
        "recordings": chosen.sources,
        "the suite's digest": report.suite.digest,
        "known failures": [(each.pattern, each.requirement, each.cause) for each in report.known_failures],
    }


def _check_alike(reports: Mapping[str, Report]) -> None:
    (first, expected), *others = ((name, _identity(report)) for name, report in reports.items())
    for name, found in others:
        for aspect, value in expected.items():
            if found[aspect] != value:
                raise CannotRun(
                    f"{first} and {name} are not of one run: they differ in {aspect}"
                    f" ({value!s:.200} and {found[aspect]!s:.200})"
                )


def _without_repeats(reports: Mapping[str, Report]) -> list[Report]:
    kept: list[Report] = []
    holders: dict[int, str] = {}
    # A merged report comes first, so that its own shards beside it are seen as repeats.
    for name, report in sorted(reports.items(), key=lambda item: -len(item[1].selection.shards)):
        earlier = {holders.get(index) for index in report.selection.shards}
        if earlier == {None}:
            holders |= dict.fromkeys(report.selection.shards, name)
            kept.append(report)
            continue
        other = min(filter(None, earlier), default=name)
        statuses = {result.id: result.status for result in reports[other].results}
        if differing := next((each for each in report.results if statuses.get(each.id) != each.status), None):
            raise CannotRun(f"{other} and {name} share a shard but disagree on {differing.id}; leave one out")
    return kept


def _in_suite_order(parts: list[Report]) -> list[CheckResult]:
    results = list(filter(None, chain.from_iterable(zip_longest(*(part.results for part in parts)))))
    for check_id, count in Counter(result.id for result in results).items():
        if count > 1:
            raise CannotRun(f"the reports hold {count} results for {check_id}, in different shards")
    return results
