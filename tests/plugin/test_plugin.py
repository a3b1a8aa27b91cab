"""pytest as a user runs it, in a project of their own, with the plugin found by its entry point."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TWO_CALLS = "--ghconform-only=calls/*/smallest", "--ghconform-tools=get_repo,get_issue"
CHECKS = "def test_conformance(ghconform_check):\n    ghconform_check()\n"
SNAPSHOTS = "def test_it(ghconform_transcript, snapshot):\n    assert ghconform_transcript == snapshot\n"


@pytest.fixture
def run(tmp_path):
    def run(tests, *words, guest=None, settings="", whole_suite=False):
        target = f'python = "tests.cli.guests:{guest}"\nin-process = true\n' if guest else ""
        (tmp_path / "pyproject.toml").write_text(f"[tool.ghconform]\n{target}{settings}")
        (tmp_path / "test_mine.py").write_text(tests)
        env = os.environ | {"PYTHONPATH": str(ROOT), "PYTEST_ADDOPTS": "-q -rA"}
        argv = [sys.executable, "-m", "pytest", *([] if whole_suite else ["-ptests.cli.plain_calls"]), *words]
        done = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=240)
        counts = re.findall(r"(\d+) ([a-z]+)", done.stdout.splitlines()[-1])
        return done.returncode, {word: int(count) for count, word in counts}, done.stdout

    return run


def test_an_unrelated_run_loads_nothing_of_the_harness(run):
    tests = (
        "import sys\n"
        "def test_it():\n"
        "    loaded = [name for name in sys.modules if name.startswith(('conformance', 'msgspec'))]\n"
        "    assert sorted(loaded) == ['conformance', 'conformance.pytest_plugin']\n"
    )
    assert run(tests, settings="even = 'a mistake'", whole_suite=True)[:2] == (0, {"passed": 1})


@pytest.mark.slow
def test_each_check_is_an_item_under_xdist_too(run):
    code, counts, output = run(CHECKS, *TWO_CALLS, "-n2", guest="BreaksGetIssue")
    assert (code, counts) == (1, {"failed": 1, "passed": 1})
    assert "FAILED test_mine.py::test_conformance[calls/get_issue/smallest]" in output
    assert all(part in output for part in ("REQ-02", "PUT", "ghconform certify --no-config --python"))


@pytest.mark.slow
def test_a_known_failure_is_an_xfail_and_a_stale_one_fails(run, tmp_path):
    ids = '["calls/get_issue/smallest", "calls/get_repo/smallest", "calls/list_repos/*"]'
    (tmp_path / "known.toml").write_text(f'version = 1\n[[failure]]\nids = {ids}\nreason = "not yet"\n')
    code, counts, output = run(
        CHECKS, *TWO_CALLS, guest="BreaksGetIssue", settings='known-failures = "known.toml"'
    )
    assert (code, counts) == (1, {"failed": 1, "passed": 2, "skipped": 1, "xfailed": 1})
    assert "calls/get_repo/smallest no longer fails" in output


@pytest.mark.slow
def test_a_should_is_a_warning(run):
    code, counts, output = run(CHECKS, *TWO_CALLS, guest="Impatient")
    assert (code, counts) == (0, {"passed": 2, "warnings": 2})
    assert "ConformanceWarning: REQ-10" in output


@pytest.mark.slow
def test_with_no_target_it_does_not_test_the_reference(run):
    code, _, output = run(CHECKS)
    assert code == 2
    assert "name your implementation" in output


@pytest.mark.slow
def test_a_target_that_cannot_start_fails_once(run):
    code, counts, output = run(CHECKS, *TWO_CALLS, "--ghconform-exec=no-such-program")
    assert (code, counts) == (1, {"failed": 1, "skipped": 1})
    assert "cannot start 'no-such-program'" in output


@pytest.mark.slow
def test_a_guest_that_always_crashes_ends_the_run_and_gets_no_snapshot(run, tmp_path):
    words = "--ghconform-only=calls/*/smallest", "--snapshot-update"
    assert run(CHECKS + SNAPSHOTS, *words, guest="Crashes")[:2] == (1, {"failed": 11, "skipped": 87})
    assert not (tmp_path / "__snapshots__").exists()


@pytest.mark.slow
def test_snapshots_catch_a_change_that_certification_allows_and_survive_a_filter(run, tmp_path):
    assert run(SNAPSHOTS, "--snapshot-update", guest="Sound", whole_suite=True)[:2] == (0, {"passed": 49})
    file = tmp_path / "__snapshots__/test_mine.ambr"
    saved = file.read_text()
    assert all(
        name in saved for name in ("create_issue/smallest", "create_issue/fullest", "create_issue/401")
    )
    assert run(SNAPSHOTS, *TWO_CALLS, "--snapshot-update", guest="Sound", whole_suite=True)[:2] == (
        0,
        {"passed": 2, "skipped": 47},
    )
    assert file.read_text() == saved
    code, counts, output = run(SNAPSHOTS, *TWO_CALLS, guest="Impatient", whole_suite=True)
    assert (code, counts["failed"]) == (1, 2)
    assert "'timeout_ms': 5" in output


@pytest.mark.slow
def test_a_changed_output_is_shown_under_its_call(run):
    words = "--ghconform-tools=list_pull_requests", "-klist_pull_requests"
    assert run(SNAPSHOTS, *words, "--snapshot-update", guest="Sound", whole_suite=True)[0] == 0
    code, _, output = run(SNAPSHOTS, *words, guest="RetitlesFilteredPulls", whole_suite=True)
    assert code == 1
    assert re.findall(r"(?m)^E +In (\S+), with the params \{", output) == ["calls/list_pull_requests/fullest"]
    assert re.search(r"(?m)^E +\+ +'title': 'New: ", output)


@pytest.mark.slow
def test_in_a_subproject_it_reads_the_commands_settings_and_prints_a_command_that_works(tmp_path):
    inner = tmp_path / "inner"
    (inner / "src").mkdir(parents=True)
    outer = '[tool.pytest.ini_options]\npythonpath = ["inner/src"]\n[tool.ghconform]\nexec = "false"\n'
    (tmp_path / "pyproject.toml").write_text(outer)
    (inner / "pyproject.toml").write_text('[tool.ghconform]\npython = "mine:BreaksGetIssue"\n')
    (inner / "test_mine.py").write_text(CHECKS)
    shutil.copy(ROOT / "tests/cli/guests.py", inner / "src/mine.py")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def output(*argv):
        return subprocess.run(argv, cwd=inner, env=env, capture_output=True, text=True).stdout

    tested = output("pytest", "--ghconform-only=calls/get_issue/smallest")
    assert "ghconform: tested mine:BreaksGetIssue, under the contract" in tested
    assert "REQ-02: wrong method" in output("sh", "-c", re.search("rerun +(.*)", tested)[1])
