"""Real GitHub traffic from pinned third-party packages, replayed as checks."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conformance.contract import Contract
    from conformance.engine.checks import Check

SOURCES = ("pygithub", "github3", "octokit-fixtures", "webhooks")


def recorded_checks(
    contract: "Contract", sources: Sequence[str], announce: Callable[[str], None]
) -> "list[Check]":
    """Returns a check for each usable exchange and webhook payload. `announce` reports each download."""
    # Imported here because every command's parser reads SOURCES.
    from conformance.engine.checks import CaseCheck
    from conformance.suites.recordings.archives import fetch
    from conformance.suites.recordings.pins import pins_of
    from conformance.suites.recordings.replay import recorded_cases

    chosen = pins_of(sources)
    fetch(chosen.values(), announce)
    return [
        CaseCheck.of(case) for source, pin in chosen.items() for case in recorded_cases(contract, source, pin)
    ]
