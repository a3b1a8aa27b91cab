from contextlib import closing

import pytest

from conformance.targets.validator import Validator
from tests.package.drafts import Draft


@pytest.fixture(scope="session")
def validator():
    """One child process for all tests."""
    with closing(Validator()) as validator:
        yield validator


@pytest.fixture
def draft(tmp_path, validator):
    return Draft(tmp_path, validator)
