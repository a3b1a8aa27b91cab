import pytest

from conformance.suites.recordings.pins import pins
from tests.recordings.cache import require_cached


@pytest.fixture(scope="module", autouse=True)
def cached_specs():
    require_cached(pins().specs.values())
