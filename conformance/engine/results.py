"""The one result type that every report reads. As JSON it is the stored report format."""

from typing import Final, Literal, get_args

from msgspec import Struct

from conformance.core.findings import Finding
from conformance.engine.target import Profile

REPORT_VERSION: Final = 1

Status = Literal["passed", "failed", "warned", "known-failure", "not-run"]
STATUSES: tuple[Status, ...] = get_args(Status)
Verdict = Literal["certified", "not-certified", "incomplete", "audit-passed", "audit-failed"]


class KnownFinding(Struct, frozen=True):
    """A finding that the known-failures file excuses."""

    finding: Finding
    reason: str


class CheckResult(Struct, frozen=True, omit_defaults=True):
    """How one check ended. `reason` says why it was not run."""

    id: str
    tool: str | None
    requirements: tuple[str, ...]
    status: Status
    findings: tuple[Finding, ...] = ()
    known: tuple[KnownFinding, ...] = ()
    reason: str = ""
    applicable: bool = True

    @property
    def area(self) -> str:
        return self.id.partition("/")[0]

    @property
    def was_skipped(self) -> bool:
        """It could have been put to the target, and was not."""
        return self.status == "not-run" and self.applicable

    @property
    def all_findings(self) -> tuple[Finding, ...]:
        return (*self.findings, *(known.finding for known in self.known))


class FindingGroup(Struct, frozen=True):
    """All findings of one requirement, cause and status, with the smallest as the example."""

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


class KnownPattern(Struct, frozen=True):
    """One pattern of an entry in the known-failures file. `matches` counts checks in the whole suite."""

    pattern: str
    requirement: str | None
    cause: str | None
    reason: str
    matches: int = 0
    state: Literal["still-fails", "now-passes", "matches-nothing", "undecided"] = "undecided"

    @property
    def is_stale(self) -> bool:
        return self.state in ("now-passes", "matches-nothing")


class EarlyEnd(Struct, frozen=True):
    """Something that kept checks from running."""

    kind: Literal["interrupted", "harness-error", "gave-up", "fail-fast", "missing-shard"]
    reason: str
    detail: str = ""


class SuiteInfo(Struct, frozen=True):
    """`checks` counts the whole suite for this target; `digest` covers their ids and the user's cases."""

    version: str
    digest: str
    checks: int


class ContractInfo(Struct, frozen=True):
    """`files` are the user's, which lie over the built-in contract."""

    name: str
    digest: str
    files: tuple[str, ...] = ()


class TargetInfo(Struct, frozen=True):
    label: str
    digest: str
    profile: Profile
    facts: dict[str, str] = {}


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


class Run(Struct, frozen=True, kw_only=True):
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
