"""A Python guest's child process gets a check's calls ahead. That must change no finding, and no order."""

from contextlib import closing

import pytest

from conformance.contract.stock import stock_case
from conformance.engine.session import Listener
from conformance.targets.network import why_shared
from conformance.targets.python import PythonTarget
from tests.adapters.support import ROOT
from tests.built_in import CONTRACT

TOOL = CONTRACT.tools["get_issue"]


def case(**params):
    valid = TOOL.smallest | {"issue_number": params.get("issue_number", 1) + 100}
    return stock_case("calls/get_issue/test", TOOL, TOOL.smallest | params, valid, full_replies=True)


CASES = [case(issue_number=number) for number in range(1, 6)]


class Judged(Listener):
    def __init__(self):
        self.params = []
        self.findings = []

    def judged(self, case, findings):
        self.params.append(case.params)
        self.findings.append(findings)


@pytest.fixture
def open_with(monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("PORT", "9")

    def opened(habit):
        monkeypatch.setenv("HABIT", habit)
        session = PythonTarget("tests.adapters.moody_guest", False, 1 if habit == "hangs" else 20).open()
        session.is_known = lambda finding: True  # A crash then does not end the check.
        return closing(session)

    return opened


def findings_by_call(session, cases):
    with session.heard_by(judged := Judged()):
        session.judge_all(cases)
    return judged.findings


def without_logs(by_call):
    return [[(each.group, each.differences, each.detail) for each in findings] for findings in by_call]


@pytest.mark.parametrize(
    ("habit", "requirement", "cause"),
    [
        ("raises", "RUN-01", "raises ValueError"),
        ("exits", "RUN-01", "exits before the end of its input"),
        ("hangs", "RUN-01", "does not answer in time"),
        ("asks_again", "REQ-01", "makes too many requests"),
        ("never_stops_asking", "RUN-01", "endless request loop"),
        ("changes_one_character", "REP-01", "wrong output"),
        ("connects", "RUN-03", "uses the network by itself"),
    ],
)
def test_a_fault_in_the_middle_is_blamed_on_its_own_call(open_with, habit, requirement, cause):
    with open_with(habit) as session:
        ahead = findings_by_call(session, CASES)
        one_by_one = [session.judge(each) for each in CASES]
    groups = [[each.group for each in findings] for findings in ahead]
    assert groups == [[], [], [(requirement, cause)], [], []]
    assert without_logs(ahead) == without_logs(one_by_one)


@pytest.mark.skipif(bool(why_shared()), reason="it needs a private network")
def test_a_connection_of_native_code_is_found_at_the_end_of_the_calls(open_with):
    with open_with("connects_in_native_code") as session:
        *earlier, [finding] = findings_by_call(session, CASES)
    assert (earlier, finding.requirement) == ([[]] * 4, "RUN-03")
    assert "in this call or one of the 4 before it" in finding.detail


def test_the_guest_gets_each_call_once_and_each_twin_right_after_its_case(open_with):
    cases = [
        case(issue_number=number % 2 + 1, repo=".." if number % 7 == 3 else "a") for number in range(200)
    ]
    with open_with("raises") as session, session.heard_by(judged := Judged()):
        assert session.judge_all(cases) == []
        received = session.guest.execute("the calls so far", None, None).output.splitlines()
    expected = [each.params for each in cases]
    expected[11:11], expected[4:4] = [cases[10].twin.params], [cases[3].twin.params]
    assert received == expected
    assert sorted(judged.params) == sorted(expected)


def test_a_check_that_ends_on_a_twins_earlier_crash_leaves_no_call_for_the_next(open_with):
    valid = TOOL.smallest | {"issue_number": 3}
    rejected = stock_case("rules/get_issue/test", TOOL, valid | {"issue_number": "x"}, valid)
    with open_with("raises") as session:
        session.is_known = lambda finding: False
        for _ in range(2):
            [finding] = session.judge_all([rejected, *CASES[:2]])
            assert finding.group == ("RUN-01", "raises ValueError")
        assert session.judge_all(CASES[3:]) == []
