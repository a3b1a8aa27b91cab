"""A seeded sample of the blind faults is caught, and the benchmark can tell a catch from a miss."""

import json
import random

import pytest

from benchmarks.blind import __main__ as command
from benchmarks.blind.base import Fault
from benchmarks.blind.faults import FAULTS, SETS
from benchmarks.blind.score import THIS_HARNESS, Catch, catch, first_failure, is_caught

SAMPLE = [name for faults in SETS.values() for name in random.Random(0).sample(sorted(faults), 2)]


class Faultless(Fault):
    tools = ("get_issue",)


def test_the_sets_are_whole_and_share_no_name():
    assert [*map(len, SETS.values()), len(FAULTS)] == [80, 70, 64, 214]


@pytest.mark.parametrize("name", SAMPLE)
def test_a_blind_fault_is_caught(name):
    assert is_caught(catch(FAULTS[name]))


def test_the_wrapper_of_the_faults_is_no_fault_itself():
    assert first_failure(Faultless, ["--in-process", "--tools=get_issue"], THIS_HARNESS) is None


CAUGHT, CRASHED = Catch("REQ-05", "wrong body", "calls/a/b"), Catch("RUN-01", "raises", "calls/a/b")


@pytest.mark.parametrize(
    ("before", "now", "code"), [(CAUGHT, CAUGHT, 0), (CAUGHT, None, 1), (CAUGHT, CRASHED, 1), (None, None, 0)]
)
def test_a_comparison_fails_when_a_caught_fault_gets_away(before, now, code, tmp_path, monkeypatch):
    name, file = SAMPLE[0], tmp_path / "earlier.json"
    monkeypatch.setattr(command, "catch", lambda *_: before)
    assert command.main([name, f"--json={file}"]) == (0 if before else 1)
    assert json.loads(file.read_text())["faults"] == {name: before and before._asdict()}
    monkeypatch.setattr(command, "catch", lambda *_: now)
    assert command.main([name, f"--compare={file}"]) == code
