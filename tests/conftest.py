"""Puts the tests' programs on the PATH, and lets `--sample-slow` run a sample of the slow tests."""

from zlib import crc32

import pytest

from tests.programs import put_on_path

ONE_IN = 5


def pytest_configure():
    put_on_path()


def pytest_addoption(parser):
    parser.addoption(
        "--sample-slow",
        type=int,
        metavar="NUMBER",
        help=f"run one in {ONE_IN} of the slow tests; {ONE_IN} numbers in a row run each once (default: all)",
    )


def sample_of(test):
    """Tests that share a costly fixture are in the same sample. No test moves when another is added."""
    group = test.get_closest_marker("xdist_group")
    return crc32((group.args[0] if group else test.name).encode()) % ONE_IN


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if (number := config.getoption("--sample-slow")) is not None:
        slow = (test for test in items if test.get_closest_marker("slow"))
        dropped = {test for test in slow if sample_of(test) != number % ONE_IN}
        config.hook.pytest_deselected(items=[test for test in items if test in dropped])
        items[:] = [test for test in items if test not in dropped]
