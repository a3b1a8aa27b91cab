"""The check `literals/TOOL/search`. Its id is the same for every target, although its calls are not."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from conformance.contract.model import Contract, Tool
from conformance.core.findings import Finding
from conformance.core.fingerprints import WITHOUT_CONSTANTS, digest
from conformance.engine.session import GuestSession
from conformance.engine.trials import RandomCheck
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
        return [
            replace(each, fingerprint=_fingerprint(search.failures[each.group]), is_from_a_search=True)
            for each in findings
        ]


def search_checks(
    contract: Contract, search_of: Callable[[Tool], Search], seed: int = 0, examples: int = 1
) -> Iterator[SearchCheck]:
    """`search_of` is asked each time that a check runs. `fuzz` gives the same search again, to go on with."""
    check = partial(SearchCheck, generate=lambda *_: (), seed=seed, examples=examples, search_of=search_of)
    for tool in contract.tools.values():
        yield check(f"literals/{tool.name}/search", tool, "literals", (), shares=SHARES)


def _fingerprint(failures: list[tuple[Draft, Finding]]) -> str:
    """The calls change with every edit of the target, so only the constants that a finding needs count."""

    def where(finding: Finding) -> tuple[str, ...]:
        return tuple(difference.where for difference in finding.differences)

    anyway = {where(finding) for draft, finding in failures if not draft.constants}
    needed = {draft.constants for draft, finding in failures if where(finding) not in anyway}
    least = [sorted(each) for each in needed if not any(other < each for other in needed)]
    return digest(sorted(least)) if least else WITHOUT_CONSTANTS
