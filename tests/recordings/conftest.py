import pytest

from conformance.suites.recordings.pins import pins
from tests.recordings.cache import require_cached


@pytest.fixture(scope="session")
def warm_cache():
    require_cached(pins().recordings.values())
