"""Joins the reports of a run's shards into the report of the whole."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

from msgspec.structs import asdict, replace

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.errors import CannotRun
from conformance.core.settings import PATH_SETTINGS, TARGETS, key_of
from conformance.engine.coverage import joined
from conformance.engine.results import CheckResult, EarlyEnd, Report
from conformance.engine.verdict import conclude

_SELECTION_OF_ONE_SHARD = ("shards", "cases", "last_failed")
"""These fields may differ between shards. `cases` holds paths, whose content the suite's digest covers."""
_PATH_FLAGS = {f"--{key_of(name)}" for name in (*PATH_SETTINGS, *TARGETS)}
"""A target's command may hold paths too. The target's digest tells whether it is the same."""
_FLAGS_COMPARED_ELSEWHERE = ("--no-config", "--seed", "--examples", "--strict", "--sources")
"""The report holds the values that these flags had, so they are compared there, defaults included."""


def merge(reports: Mapping[str, Report]) -> Report:
    """Joins reports, which are keyed by their file names. A shard that is given twice counts once."""
    for name, report in reports.items():
        _check_consistent(name, report)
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
        skipped_requirements={id: why for part in parts for id, why in part.skipped_requirements.items()},
        replies=dict(sorted(sum((Counter(part.replies) for part in parts), Counter()).items())),
        coverage=joined(file for part in parts for file in part.coverage),
    )
    return conclude(run, _in_suite_order(parts))


def _check_consistent(name: str, report: Report) -> None:
    if Counter(result.status for result in report.results) != Counter(report.counts):
        raise CannotRun(f"{name}: its results do not add up to its counts")
    named = {finding.requirement for result in report.results for finding in result.all_findings}
    if unknown := named - REQUIREMENTS.keys():
        raise CannotRun(f"{name}: there is no requirement `{min(unknown)}`")


def _identity(report: Report) -> dict[str, object]:
    """Returns what all shards of a run must share. A new setting is included without being listed here."""
    selection = {
        name: value for name, value in asdict(report.selection).items() if name not in _SELECTION_OF_ONE_SHARD
    }
    return {
        "the target's digest": report.target.digest,
        "the kind of run": report.target.profile,
        "the version of ghconform": report.suite.version,
        "the contract": report.contract and report.contract.digest,
        "seed": report.seed,
        "number of shards": report.selection.shard_count,
        **{
            f"--{key_of(name)}": sorted(value) if isinstance(value, tuple) else value
            for name, value in selection.items()
        },
        **_flags_of(report.command),
        "the suite's digest, which covers --cases, --arguments and --digests": report.suite.digest,
        "known failures": [
            (each.pattern, each.requirement, each.cause, each.calls, each.fingerprints)
            for each in report.known_failures
        ],
    }


def _flags_of(command: Sequence[str]) -> dict[str, object]:
    """Returns the values of each flag in a command. Paths are masked, since they vary by machine."""
    flags: defaultdict[str, list[str]] = defaultdict(list)
    for word, following in zip_longest(command, command[1:], fillvalue="-"):
        name, sign, value = word.partition("=")
        if name.startswith("--") and name not in _FLAGS_COMPARED_ELSEWHERE:
            # A value that starts with a dash is always joined to its flag.
            value = value if sign else "given" if following.startswith("-") else following
            flags[name].append("a path" if name in _PATH_FLAGS else value)
    return {name: sorted(values) for name, values in flags.items()}


def _check_alike(reports: Mapping[str, Report]) -> None:
    (first, expected), *others = ((name, _identity(report)) for name, report in reports.items())
    for name, found in others:
        for aspect in expected | found:
            one, other = (each.get(aspect, "not given") for each in (expected, found))
            if one != other:
                raise CannotRun(
                    f"{first} and {name} are not of one run: they differ in {aspect}"
                    f" ({one!s:.200} and {other!s:.200})"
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
    """Interleaves the shards' results, which undoes the round-robin split."""
    results = list(filter(None, chain.from_iterable(zip_longest(*(part.results for part in parts)))))
    for check_id, count in Counter(result.id for result in results).items():
        if count > 1:
            raise CannotRun(f"the reports hold {count} results for {check_id}, in different shards")
    return results
