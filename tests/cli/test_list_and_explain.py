import json
from pathlib import Path

import pytest

from conformance.contract.requirements import REQUIREMENTS


def test_list_shows_each_requirement_on_a_line(ghconform):
    lines = [line.split(maxsplit=2) for line in ghconform("list").out.splitlines()]
    assert lines == [[each.id, each.level, each.text] for each in REQUIREMENTS.values()]


def test_list_shows_the_checks_that_a_pattern_would_run(ghconform, certify):
    listed = [line.split()[0] for line in ghconform("list", "--cases", "DISP-06").out.splitlines()]
    assert listed == [result["id"] for result in certify("--only", "DISP-06").report["results"]]


def test_explain_shows_a_requirement_with_its_checks(ghconform):
    shown = ghconform("explain", "disp-06").out
    assert REQUIREMENTS["DISP-06"].text in shown
    assert "dispatch/get_repo/owner/missing" in shown


def test_explain_says_where_a_hosts_requirement_is_checked(ghconform):
    assert "--mcp" in ghconform("explain", "HOST-06").out


def test_explain_shows_a_check_with_its_case(ghconform):
    shown = ghconform("explain", "failures/get_repo/404").out
    (case,) = json.loads(shown[shown.index("\n{") :])["cases"]
    assert REQUIREMENTS["REP-04"].text in shown
    assert case["expect"]["code"] == "github_api_error_status_404"


@pytest.mark.parametrize(
    ("typed", "meant"), [("VAL-4", "VAL-"), ("calls/get_repo/smalest", "calls/get_repo/")]
)
def test_an_unknown_id_gets_a_suggestion(ghconform, typed, meant):
    ran = ghconform("explain", typed)
    assert ran.code == 2
    assert f"Did you mean {meant}" in ran.err


@pytest.mark.parametrize(
    ("flags", "first", "count"), [((), "199", 1), (("--number=2",), "200", 1), (("--all",), "199", 86)]
)
def test_explain_saves_one_of_many_cases_unless_asked_for_all(ghconform, flags, first, count):
    ran = ghconform("explain", "failures/get_repo/every-status", "--save=saved.json", *flags)
    cases = json.loads(Path("saved.json").read_text())["cases"]
    assert (cases[0]["id"], len(cases)) == (f"failures/get_repo/{first}", count)
    assert ("of 86; --number N takes another" in ran.out) == (count == 1)


@pytest.mark.parametrize("number", [0, 2])
def test_explain_refuses_a_number_that_no_case_has(ghconform, number):
    ran = ghconform("explain", "failures/get_repo/404", f"--number={number}")
    assert (ran.code, "numbered from 1 to 1" in ran.err) == (2, True)
