"""What an implementer does between two runs."""

import re
import shlex
from pathlib import Path

import pytest

from conformance.app import planning
from tests.built_in import fixed_checks
from tests.cli import guests


def ids(ran, status=None):
    return [result["id"] for result in ran.report["results"] if status in (None, result["status"])]


def test_a_known_crash_hides_nothing_else(certify, monkeypatch):
    suite = [check for check in fixed_checks() if check.tool == "get_repo"]
    monkeypatch.setattr(planning, "guest_suite", lambda *_: list(suite))
    written = certify("--write-known-failures=known.toml", guest="RaisesToReject")
    assert (written.code, ids(written, "not-run")) == (0, [])
    assert certify("--known-failures=known.toml", guest="RaisesToReject").code == 0
    worse = certify("--known-failures=known.toml", guest="AlsoHides404")
    assert (worse.code, "failures/get_repo/404" in ids(worse, "failed")) == (1, True)


@pytest.mark.slow
def test_a_known_failure_hides_no_other_call_of_its_check(certify):
    sweep = "failures/get_repo/every-status"
    only, known = f"--only={sweep}", "--known-failures=known.toml"
    assert certify(only, "--write-known-failures=known.toml", guest="HidesGone").code == 0
    assert certify(only, known, guest="HidesGone").code == 0
    worse = certify(only, known, "--trace", "--html=r.html", guest="AlsoHides501")
    assert (worse.code, ids(worse, "failed")) == (1, [sweep])
    for shown in (worse.out, Path("r.html").read_text()):
        assert "The known-failures file lists this check, but recorded other failing calls" in shown
    assert re.findall(r"reply +(\d+).*\n(?:  .*\n)*?  Call \d+ breaks", worse.out) == ["410", "501"]
    assert certify(only, "--write-known-failures=known.toml", guest="AlsoHides501").code == 0
    assert certify(only, known, guest="AlsoHides501").code == 0


def test_one_run_writes_down_a_tool_that_it_would_give_up_on(certify):
    assert ids(certify(guest="CrashesInGetRepo"), "not-run")
    written = certify("--write-known-failures=known.toml", guest="CrashesInGetRepo")
    assert (written.code, ids(written, "not-run")) == (0, [])
    assert certify("--known-failures=known.toml", guest="CrashesInGetRepo").code == 0


def test_missing_tools_are_one_finding_and_a_count(certify):
    ran = certify("--markdown=r.md", "--junit=r.xml", guest="HasOneTool")
    assert (len(ran.report["findings"]), ran.code) == (1, 1)
    assert ran.report["progress"] == "1 of 49 tools passes, 48 are not implemented"
    assert all(ran.report["progress"] in text for text in (ran.out, *map(Path.read_text, Path().glob("r.*"))))
    assert certify("--only=calls/*", guest="HasOneTool").report["progress"] == ""
    assert certify(guest="BreaksGetIssue").report["progress"] == ""


def test_last_failed_reruns_what_failed_until_nothing_does(certify, small_suite, monkeypatch):
    def run(*words):
        return certify(*words, guest="BreaksGetIssue")

    failed = ids(run(), "failed")
    run("--tools=get_repo")
    assert ids(run("--last-failed")) == failed
    assert ids(run("--last-failed", "--only=calls/*")) == ["calls/get_issue/smallest"]
    assert len(ids(certify("--last-failed", guest="Sound"))) == len(small_suite)
    monkeypatch.setattr(guests, "BreaksGetIssue", guests.Sound)
    mended = run("--last-failed")
    assert (ids(mended, "passed"), mended.code, mended.report["verdict"]) == (failed, 0, "incomplete")
    whole = run("--last-failed")
    assert (whole.report["verdict"], "No failure is remembered" in whole.err) == ("certified", True)


def test_a_trace_shows_each_step_beside_the_expected_one(certify):
    shown = certify("--trace", "--only=calls/create_branch/smallest", guest="HasOneTool").out
    assert re.search(
        r"request +2\n +expected POST https://api.github.com/\S+/git/refs \{.*\n +actual +none", shown
    )
    assert re.search(
        r"failure unsupported_github_capability \(input\)\n  Call 1 breaks .*\n\n"
        r"FAILED calls/create_branch/smallest",
        shown,
    )
    shown = certify("--trace", "--only=failures/get_issue/404", guest="BreaksGetIssue").out
    assert re.search(r'expected GET (\S+)\n +actual +PUT \1\n +headers .*Accept.*\n +reply +404 \{"', shown)
    assert "FAILED failures/get_issue/404, after 1 call\n" in shown


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        (["explain", "custom/one/calls/get_issue/smallest", "--cases=my cases"], "Run it: (.*)"),
        (["explain", "REQ-02", "--cases=my cases"], "`(ghconform list .*)` shows all"),
        (["explain", "no-such-check", "--cases=my cases"], "`(ghconform list [^`]*)` the checks"),
        (["certify", "--only=custom/*", "--tools=get_issue", "--cases=my cases"], "rerun +(.*)"),
        (["smoke"], "Next: (.*)"),
    ],
)
def test_a_printed_command_works_on_the_same_target_contract_and_cases(ghconform, words, printed):
    ghconform("explain", "calls/get_issue/smallest", "--save", "my cases/one.json")
    Path("pyproject.toml").write_text('[tool.ghconform]\ntools = ["get_repo"]\njobs = 1\n')
    Path("my fork.yaml").write_text("version: 1\n")
    target = "--python=tests.cli.guests:BreaksGetIssue", "--in-process", "--contract=my fork.yaml"
    first = ghconform(*words, *target)
    again = ghconform(*shlex.split(re.search(printed, first.out + first.err)[1])[1:])
    assert ("custom/one/" in again.out) == (words != ["smoke"])
    if "list" in printed:
        assert again.code == 0
    else:
        assert (again.code, "NOT CERTIFIED under the contract my fork" in again.out) == (1, True)
