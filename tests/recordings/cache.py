import pytest

from conformance.core.errors import CannotRun
from conformance.suites.recordings.archives import read_archive


def require_cached(wanted):
    """Tests never download and never skip: a missing archive fails them, with the command that gets it."""
    try:
        for pin in wanted:
            read_archive(pin)
    except CannotRun as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
