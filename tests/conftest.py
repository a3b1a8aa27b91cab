"""Puts the tests' programs on the PATH, and lets `--sample-slow` run a sample of the slow tests."""

import hashlib
import math
from collections import defaultdict

import pytest

from tests.programs import put_on_path

ONE_IN = 5


def pytest_configure():
    put_on_path()


def pytest_addoption(parser):
    parser.addoption(
        "--sample-slow",
        type=int,
        metavar="SEED",
        help=f"run one in {ONE_IN} of the tests marked slow, chosen by this seed (default: run them all)",
    )


def family_of(test):
    """The cases of a parametrized test are one family, and a folder's other tests are another."""
    return (test.path, test.originalname) if hasattr(test, "callspec") else test.path.parent


def left_out(tests, seed):
    """Each family keeps at least one test. Ranking by a hash keeps the sample steady as tests are added."""
    families = defaultdict(list)
    for test in tests:
        if test.get_closest_marker("slow"):
            families[family_of(test)].append(test)
    for family in families.values():
        family.sort(key=lambda test: hashlib.sha256(f"{seed} {test.name}".encode()).digest())
        yield from family[math.ceil(len(family) / ONE_IN) :]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if (seed := config.getoption("--sample-slow")) is not None:
        dropped = set(left_out(items, seed))
        config.hook.pytest_deselected(items=[test for test in items if test in dropped])
        items[:] = [test for test in items if test not in dropped]
