"""The default suite, built once for all the guests that meet it."""

from functools import cache

from conformance.engine.session import GuestSession
from conformance.suites.guest import DEFAULT_SEED
from conformance.targets.in_process import InProcessGuest
from tests.built_in import guest_suite


@cache
def checks():
    return guest_suite(DEFAULT_SEED)


def findings_of(guest, selected):
    """Each finding with its check's id. It is lazy, so that a caller can stop at the first."""
    session = GuestSession(InProcessGuest(guest))
    return ((check.id, finding) for check in selected for finding in check.run(session))
