"""The check `literals/TOOL/search`. Its id is the same for every target, although its calls are not."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import guest as req
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.fingerprints import WITHOUT_CONSTANTS, digest
from conformance.engine.session import GuestSession
from conformance.engine.trials import RandomCheck, case_for
from conformance.suites.literals.drafts import Draft
from conformance.suites.literals.search import Search

SHARES = 12
"""In `fuzz`, the search gets as many inputs as twelve other rules."""


@dataclass
class SearchCheck(RandomCheck):
    search_of: Callable[[Tool], Search] = field(kw_only=True)

    def run(self, session: GuestSession) -> list[Finding]:
        search = self.search_of(self.subject)
        search.failures.clear()
        self.generate = search.calls
        with session.heard_by(search):
            findings = super().run(session)
        needs_its_constants = partial(self._needs_its_constants, session)
        return [
            replace(
                each,
                fingerprint=_fingerprint(search.failures[each.group], needs_its_constants),
                is_from_a_search=True,
            )
            for each in findings
        ]

    def _needs_its_constants(self, session: GuestSession, draft: Draft, finding: Finding) -> bool:
        """A constant such as 500 may only happen to show a fault that the values on both sides show too."""
        if finding.requirement == req.ANSWERS:  # A hang would take too long to repeat.
            return True
        for step in (1, -1):
            if not (control := draft.shifted(step)) or not control.can_be_judged(self.subject):
                return True
            try:
                found = session.judge(case_for(self.id, self.subject, control.call(self.subject)))
            except NotApplicable:
                return True
            if (finding.group, _places(finding)) not in {(each.group, _places(each)) for each in found}:
                return True
        return False


def search_checks(
    contract: Contract, search_of: Callable[[Tool], Search], seed: int = 0, examples: int = 1
) -> Iterator[SearchCheck]:
    """`search_of` is asked each time that a check runs. `fuzz` gives the same search again, to go on with."""
    check = partial(SearchCheck, generate=lambda *_: (), seed=seed, examples=examples, search_of=search_of)
    for tool in contract.tools.values():
        yield check(f"literals/{tool.name}/search", tool, "literals", (), shares=SHARES)


def _fingerprint(
    failures: list[tuple[Draft, Finding]], needs_its_constants: Callable[[Draft, Finding], bool]
) -> str:
    """The calls change with every edit of the target, so only the constants that a finding needs count."""
    anyway = {_places(finding) for draft, finding in failures if not draft.constants}
    # The first call with a set of constants is the plainest, as the later ones are variations of it.
    plainest = {(draft.constants, _places(finding)): (draft, finding) for draft, finding in failures[::-1]}
    needed = {
        constants
        for (constants, places), failure in plainest.items()
        if places not in anyway and needs_its_constants(*failure)
    }
    least = [sorted(each) for each in needed if not any(other < each for other in needed)]
    return digest(sorted(least)) if least else WITHOUT_CONSTANTS


def _places(finding: Finding) -> tuple[str, ...]:
    return tuple(difference.where for difference in finding.differences)
