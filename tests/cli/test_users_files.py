"""No command spoils a file, and no trouble with a stream changes a verdict."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.test_processes import PLAIN_CALLS, ROOT

ONE_CHECK = "--only=calls/get_issue/smallest"
FORK = "version: 1\ntools:\n  get_repo: {fixture: reply.json}\n"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def project(ghconform):
    ghconform("explain", "calls/get_repo/smallest", "--save", "cases/mine.json")
    ghconform("certify", ONE_CHECK, "--json", "a.json")
    os.link("cases/mine.json", "hard.json")
    Path("link.json").symlink_to("cases/mine.json")
    Path("fork.yaml").write_text(FORK)
    Path("reply.json").write_text('{"id": 1}')
    Path("pyproject.toml").write_text("[tool.ghconform]\njobs = 1\n")
    Path("guest.py").write_text("raise SystemExit\n")


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    "command",
    [
        "certify --cases cases/mine.json --json cases/mine.json",
        "certify --cases cases --junit link.json",
        "certify --cases cases --html hard.json",
        "certify --contract fork.yaml --markdown fork.yaml",
        "certify --contract fork.yaml --json reply.json",
        "certify --json pyproject.toml",
        "certify --python guest:guest --json guest.py",
        "certify --exec ./guest.py --json guest.py",
        "certify --write-known-failures pyproject.toml",
        "merge a.json --html a.json",
        "explain calls/get_issue/smallest --save cases/mine.json",
        "explain calls/get_issue/smallest --save a.json",
    ],
)
def test_no_output_replaces_an_input(ghconform, command):
    before = contents()
    ran = ghconform(*command.split())
    assert (ran.code, ran.out, contents()) == (2, "", before)
    assert command.split()[-1] in ran.err


@pytest.mark.usefixtures("project")
def test_saving_the_same_case_again_is_no_mistake(ghconform):
    assert ghconform("explain", "calls/get_repo/smallest", "--save", "cases/mine.json").code == 0


def test_a_report_keeps_its_mode_and_may_lie_beside_the_source(ghconform):
    Path("mine").mkdir()
    shutil.copy(ROOT / "tests/cli/guests.py", "mine/guests.py")
    report, digests = Path("mine/report.json"), set()
    for _ in range(2):
        assert ghconform("certify", ONE_CHECK, "--python=mine.guests:Sound", f"--json={report}").code == 0
        digests.add(json.loads(report.read_text())["target"]["digest"])
        mode = report.stat().st_mode & 0o777
        report.chmod(0o600)
    assert (len(digests), mode) == (1, 0o600)


def test_a_report_that_cannot_be_written_does_not_cost_the_others(ghconform):
    ran = ghconform("certify", ONE_CHECK, "--json=/dev/full", "--markdown=r.md")
    assert (ran.code, Path("r.md").exists(), "INCOMPLETE" in ran.out) == (2, True, True)


def nested(first, level):
    lines = [f"a{n}: &a{n} {level.format(', '.join([f'*a{n - 1}'] * 9))}" for n in range(1, 12)]
    return "\n".join([f"a0: &a0 {first}", *lines])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (nested("[x]", "[{}]"), "limit of 1,000,000 values"),
        (nested("{x: 1}", "{{<<: [{}]}}"), "limit of 1,000,000 values"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 2000}]", "128 MiB of text"),
        ("a: &a [*a]", "line 2: the alias *a"),
    ],
    ids=["lists", "merges", "text", "loop"],
)
def test_yaml_that_would_grow_without_bound_is_refused(certify, content, message):
    Path("mine.yaml").write_text(f"version: 1\n{content}")
    for flag in ("--cases", "--contract"):
        ran = certify(flag, "mine.yaml")
        assert (ran.code, "mine.yaml: line " in ran.err, message in ran.err) == (2, True, True)


def test_the_digest_covers_what_the_user_names_and_says_so(certify):
    def target(*words):
        return certify(ONE_CHECK, "--exec", "sh g/guest.sh", *words).report["target"]

    Path("g/lib").mkdir(parents=True)
    Path("g/guest.sh").write_text("exit")
    Path("module").write_text("one")
    Path("g/lib/module").symlink_to("../../module")
    Path("g/lib/loop").symlink_to("..")
    before = target("--digest-of=g")
    Path("module").write_text("two")
    assert target("--digest-of=g")["digest"] != before["digest"]
    assert before["digest_covers"].startswith("the command's words and 1 file (guest.sh), and 2 files at g;")
    assert "--digest-of adds files" in target()["digest_covers"]
    assert "absent: No such file" in certify("--exec=sh", "--digest-of=absent").err
    assert "lies in what --digest-of covers" in certify("--exec=sh", "--digest-of=.").err


@pytest.mark.usefixtures("project")
def test_no_report_goes_where_the_next_run_would_read_it_as_cases(ghconform):
    run = "certify", ONE_CHECK, "--cases=cases"
    refused = ghconform(*run, "--json=cases/report.json")
    assert (refused.code, "lies in what --cases covers" in refused.err) == (2, True)
    assert ghconform(*run, "--html=cases/report.html").code == 0


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Runs the command in a process of its own, with this much of a shell's line after it."""
    monkeypatch.chdir(tmp_path)

    def run(rest, guest="Sound", stdout=subprocess.PIPE):
        words = "certify", "--no-config", ONE_CHECK, f"--python=tests.cli.guests:{guest}", "--in-process"
        argv = ["sh", "-c", f'"$@" {rest}', "-", sys.executable, *PLAIN_CALLS, *words]
        env = os.environ | {"PYTHONPATH": str(ROOT)}
        return subprocess.run(argv, env=env, stdout=stdout, stderr=subprocess.PIPE, text=True)

    return run


@pytest.mark.parametrize(("guest", "code"), [("Sound", 0), ("BreaksGetIssue", 1)])
def test_a_reader_that_leaves_changes_no_exit_code(shell, guest, code):
    read, write = os.pipe()
    os.close(read)
    done = shell("--markdown /dev/stdout 2>&1", guest, stdout=write)
    os.close(write)
    assert done.returncode == code


@pytest.mark.parametrize(("redirection", "cause"), [(">/dev/full", "No space left"), (">&-", "it is closed")])
def test_output_that_is_lost_is_one_line_and_exit_2(shell, redirection, cause):
    done = shell(f"--json r.json {redirection}")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 2)
    assert f"cannot write to standard output: {cause}" in done.stderr
    assert json.loads(Path("r.json").read_text())["counts"]["passed"] == 1


def test_a_report_to_a_descriptor_adds_to_its_file(shell):
    for name in ("log", "other"):
        Path(name).write_text("earlier\n")
    assert shell("--markdown /dev/stdout --junit /dev/fd/5 >>log 5>>other 2>/dev/full").returncode == 0
    assert Path("log").read_text().startswith("earlier\n# Incomplete")
    assert "INCOMPLETE" in Path("log").read_text()
    assert Path("other").read_text().startswith("earlier\n<?xml")
