"""Defines a finding: which requirement was broken, where that shows, and with which input."""

from collections.abc import Iterable
from itertools import islice

from msgspec import Struct

from conformance.core.jsonvalue import Difference, Json
from conformance.core.requirements import REQUIREMENTS, Level

MAX_DIFFERENCES = 8
_COUNTED_DIFFERENCES = 1000


class Finding(Struct, frozen=True, omit_defaults=True):
    requirement: str
    cause: str
    """A short description with no varying value. Findings that share a requirement and cause are a group."""
    differences: tuple[Difference, ...] = ()
    detail: str = ""
    log: str = ""
    """The end of the implementation's log."""
    params: str | None = None
    """The call's params, cut to a length that fits a report."""
    case: Json = None
    """The content of a case file with which `--cases` replays a generated input."""
    after: tuple[str, ...] = ()
    """The ids of checks that must run before this one, in one process, for the finding to show."""
    calls: int = 0
    """How many of the check's fixed calls show this finding."""
    first_call: int = 0
    """The index of the first of the check's fixed calls that shows this finding."""
    known_calls: int = 0
    """How many failing calls the known-failures file allows, if that is too few to excuse this finding."""
    fingerprint: str = ""
    """A digest of all the check's calls that show this finding, and of how they fail."""
    unrecorded: bool = False
    """The known-failures file lists its check, requirement and cause, but with other fingerprints."""
    hardening: bool = False
    """Whether it does harm only if the API misbehaves. It then only warns, whatever its requirement."""
    consequence: str = ""
    """In an audit, one sentence that says what the example achieves."""
    root_cause: str = ""
    """The mistake behind this finding. Reports merge the findings that share a root cause."""
    severity: int = 0
    """Of the findings in one group, the most severe is the example."""
    is_from_a_search: bool = False
    """The calls of a search change with each edit of the target, so a later run may not meet it again."""

    @property
    def is_listed(self) -> bool:
        """Whether the known-failures file has an entry for this finding that does not excuse it."""
        return self.unrecorded or bool(self.known_calls)

    @property
    def group(self) -> tuple[str, str]:
        return self.requirement, self.cause

    @property
    def level(self) -> Level:
        return "SHOULD" if self.hardening else REQUIREMENTS[self.requirement].level


class Gap(Struct, frozen=True, omit_defaults=True):
    """What a check was to examine and could not. Unless the user accepts it, the run cannot pass."""

    name: str
    """`TOOL`, `TOOL/PARAMETER` or `token`, as `--accept-gap` takes it."""
    reason: str
    accepted: bool = False
    arguments: Json = None
    """A guess at the arguments with which the check could go on, for the user to correct."""


def findings_for(
    requirement: str, cause: str, found: Iterable[Difference], detail: str = ""
) -> list[Finding]:
    """Returns one finding if there is any difference. It shows the first few and counts the rest."""
    if not (counted := tuple(islice(found, _COUNTED_DIFFERENCES))):
        return []
    if (cut := len(counted) - MAX_DIFFERENCES) > 0:
        more = f"{cut:,} more difference{' is' if cut == 1 else 's are'} not shown."
        detail = f"{'At least ' * (len(counted) == _COUNTED_DIFFERENCES)}{more}\n{detail}".rstrip()
    return [Finding(requirement, cause, counted[:MAX_DIFFERENCES], detail)]
