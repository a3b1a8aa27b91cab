"""A finding is a value: what was broken, where it shows, and the input that shows it."""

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
    """Holds no varying value: findings with one requirement and cause are reported as one group."""
    differences: tuple[Difference, ...] = ()
    detail: str = ""
    log: str = ""
    """The end of the implementation's log."""
    params: str | None = None
    """The call's params, cut to a length that fits a report."""
    case: Json = None
    """For a generated input, a whole case file that `--cases` replays."""
    after: tuple[str, ...] = ()
    """The ids of checks that must run before this one, in one process, for the finding to show."""
    calls: int = 0
    """In a check of several fixed calls, how many show it."""
    first_call: int = 0
    """The index, among its check's fixed calls, of the first that shows it."""
    known_calls: int = 0
    """How many the known-failures file allows, where that is too few to excuse it."""
    fingerprint: str = ""
    """A digest of all the calls that show it in its check, and of how they fail."""
    unrecorded: bool = False
    """The known-failures file lists its check, requirement and cause, but with other fingerprints."""
    hardening: bool = False
    """Nobody gains anything by it unless the API misbehaves, so it only warns, whatever its requirement."""
    consequence: str = ""
    """In an audit, one sentence that says what the example achieves."""
    root_cause: str = ""
    """The mistake behind it, where that has several symptoms. Reports show those as one finding."""
    severity: int = 0
    """Of the findings in one group, the most severe is the example."""

    @property
    def is_listed(self) -> bool:
        """Whether a known failure is about this finding, and yet does not excuse it."""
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
    """A guess at the arguments that would close it, for the user to correct."""


def findings_for(
    requirement: str, cause: str, found: Iterable[Difference], detail: str = ""
) -> list[Finding]:
    """One finding if there is any difference. It shows the first few, and says how many it leaves out."""
    counted = tuple(islice(found, _COUNTED_DIFFERENCES))
    if (cut := len(counted) - MAX_DIFFERENCES) > 0:
        more = f"{cut:,} more difference{' is' if cut == 1 else 's are'} not shown."
        detail = f"{'At least ' * (len(counted) == _COUNTED_DIFFERENCES)}{more}\n{detail}".rstrip()
    return [Finding(requirement, cause, counted[:MAX_DIFFERENCES], detail)] if counted else []
