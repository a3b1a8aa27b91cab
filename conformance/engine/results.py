"""The one result type that every report reads. As JSON it is the stored report format."""

from collections import defaultdict
from functools import cached_property
from typing import Final, Literal, get_args

from msgspec import Struct

from conformance.core.findings import Finding, Gap
from conformance.core.requirements import Profile
from conformance.engine.coverage import FileCoverage
from conformance.engine.selection import glob, is_glob

REPORT_VERSION: Final = 1

Status = Literal["passed", "failed", "warned", "known-failure", "not-run"]
STATUSES: tuple[Status, ...] = get_args(Status)
Verdict = Literal["certified", "not-certified", "incomplete", "audit-passed", "audit-failed"]


class KnownFinding(Struct, frozen=True):
    """A finding that the known-failures file excuses."""

    finding: Finding
    reason: str


class CheckResult(Struct, frozen=True, omit_defaults=True):
    """How one check ended. `reason` says why it was not run, and `gaps` what it could not examine."""

    id: str
    tool: str | None
    requirements: tuple[str, ...]
    status: Status
    findings: tuple[Finding, ...] = ()
    known: tuple[KnownFinding, ...] = ()
    reason: str = ""
    applicable: bool = True
    gaps: tuple[Gap, ...] = ()

    @property
    def area(self) -> str:
        return self.id.partition("/")[0]

    @property
    def was_skipped(self) -> bool:
        """Whether it left unexamined what it could have examined, without the user's consent."""
        if self.gaps:
            return not all(gap.accepted for gap in self.gaps)
        return self.status == "not-run" and self.applicable

    @property
    def all_findings(self) -> tuple[Finding, ...]:
        return (*self.findings, *(known.finding for known in self.known))


class FindingGroup(Struct, frozen=True):
    """All findings of one cause and status. The example is the most severe, and of those the clearest."""

    requirement: str
    level: str
    text: str
    cause: str
    status: Status
    count: int
    tools: tuple[str, ...]
    example_id: str
    example: Finding
    rerun: str
    reasons: tuple[str, ...] = ()
    symptoms: tuple[str, ...] = ()
    """Where findings are grouped by their root cause, the requirement and the cause of each kind."""


class KnownPattern(Struct, frozen=True):
    """One pattern of an entry in the known-failures file. `matches` counts checks in the whole suite.

    `in_suite` is false where it is about a part that this run's suite lacks, such as a host's checks.
    `calls` is the most calls of its check that may fail. With `fingerprints`, it excuses only those findings.
    """

    pattern: str
    requirement: str | None
    cause: str | None
    reason: str
    matches: int = 0
    state: Literal["still-fails", "now-passes", "matches-nothing", "undecided"] = "undecided"
    in_suite: bool = True
    calls: int | None = None
    fingerprints: tuple[str, ...] | None = None

    @property
    def is_stale(self) -> bool:
        return self.state in ("now-passes", "matches-nothing")


class EarlyEnd(Struct, frozen=True):
    """Something that kept checks from running."""

    kind: Literal["interrupted", "harness-error", "gave-up", "fail-fast", "missing-shard"]
    reason: str
    detail: str = ""


class SuiteInfo(Struct, frozen=True):
    """`checks` counts the whole suite for this target; `digest` covers their ids and the user's cases.

    `checks_by_tool` names every tool of the whole suite, also where a filter or a shard leaves it out.
    """

    version: str
    digest: str
    checks: int
    tools: int = 0
    checks_by_tool: dict[str, int] = {}


class ContractInfo(Struct, frozen=True):
    """`files` are the user's, which lie over the built-in contract."""

    name: str
    digest: str
    files: tuple[str, ...] = ()
    unchecked: dict[str, str] = {}
    """The tools that were not held against GitHub's descriptions, each with the contract's reason."""


class TargetInfo(Struct, frozen=True):
    """`digest_covers` says in words what went into `digest`.

    `source_file` stands for the target in the user's repository, and counts from the repository's root.
    """

    label: str
    digest: str
    profile: Profile
    facts: dict[str, str] = {}
    digest_covers: str = ""
    source_file: str = ""


class Selection(Struct, frozen=True):
    """What was asked for. `sources` is null without recordings, and empty for all of them."""

    examples: int
    default_examples: int
    only: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    sources: tuple[str, ...] | None = None
    cases: tuple[str, ...] = ()
    strict: bool = False
    shards: tuple[int, ...] = (1,)
    shard_count: int = 1
    last_failed: bool = False
    accepted_gaps: tuple[str, ...] = ()

    @property
    def picks_checks(self) -> bool:
        """Whether single checks were picked, as opposed to all the checks of the chosen tools."""
        return bool(self.only) or self.last_failed or len(self.shards) < self.shard_count


class Run(Struct, frozen=True, kw_only=True, dict=True):
    """The facts of a run, besides its results."""

    version: Literal[1] = REPORT_VERSION
    suite: SuiteInfo
    target: TargetInfo
    seed: int
    selection: Selection
    command: tuple[str, ...]
    """Runs the same suite on the same target, with no filter."""
    started: str = ""
    seconds: float = 0.0
    stops: tuple[EarlyEnd, ...] = ()
    replies: dict[str, int] = {}
    skipped_requirements: dict[str, str] = {}
    known_failures: tuple[KnownPattern, ...] = ()
    contract: ContractInfo | None = None
    coverage: tuple[FileCoverage, ...] = ()
    """The files of a Python guest. It is empty for a target that cannot be measured."""

    def patterns_for(self, check_id: str) -> list[KnownPattern]:
        """Returns the known-failure patterns that match a check, in the file's order."""
        by_id, globs = self._pattern_indices
        indices = [index for pattern, group in globs.items() if glob(pattern)(check_id) for index in group]
        return [self.known_failures[index] for index in sorted([*by_id.get(check_id, ()), *indices])]

    @cached_property
    def _pattern_indices(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """Indexes the patterns. Plain ids, of which a file may hold thousands, are kept apart from globs."""
        by_id: dict[str, list[int]] = defaultdict(list)
        globs: dict[str, list[int]] = defaultdict(list)
        for index, known in enumerate(self.known_failures):
            (globs if is_glob(known.pattern) else by_id)[known.pattern].append(index)
        return by_id, globs


class Report(Run, frozen=True, kw_only=True):
    """A run of ghconform. The values of `counts` and `filtered_out` add up to `suite.checks`."""

    verdict: Verdict
    incomplete_because: tuple[str, ...]
    counts: dict[Status, int]
    filtered_out: int
    findings: tuple[FindingGroup, ...]
    results: tuple[CheckResult, ...]

    @property
    def stale(self) -> list[KnownPattern]:
        return [known for known in self.known_failures if known.is_stale]
