"""What a user of `ghconform certify` sees of a badly behaved command."""

import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

from conformance.cli import main
from tests.adapters.support import ROOT, have_ended, unruly_command

ACTS = {
    "crash": "exits before the end of its input",
    "hang": "does not answer in time",
    "garbage": "writes a line that is not JSON",
    "half-line-exit": "exits before the end of its input",
    "endless-log": "floods standard error",
    "endless-requests": "endless request loop",
    "oversized": "sends an oversized message",
    "nested": "sends a deeply nested message",
    "unknown-kind": "fails with an unknown error kind",
}


def arguments_for(acts, folder):
    """Each act is a case, and is followed by one that the guest gets right."""
    cases = [
        {"id": f"{number:02}-{name}", "tool": "get_repo", "params_text": name}
        for number, name in enumerate(name for act in acts for name in (act, "reject"))
    ]
    (folder / "acts.json").write_text(json.dumps({"version": 1, "cases": cases}))
    selection = ["--cases", str(folder / "acts.json"), "--only", "custom/*", "--jobs", "1"]
    return [
        "certify",
        "--no-config",
        "--exec",
        unruly_command(),
        *selection,
        "--json",
        str(folder / "report"),
    ]


def statuses(folder):
    return [result["status"] for result in json.loads((folder / "report").read_bytes())["results"]]


@pytest.mark.slow
def test_each_misbehaviour_fails_its_own_case_and_the_run_goes_on(tmp_path, capsys):
    acts = [act for act in ACTS if act != "hang"]
    assert main([*arguments_for(acts, tmp_path), "--timeout", "60"]) == 1
    assert statuses(tmp_path) == ["failed", "passed"] * len(acts)
    shown = capsys.readouterr().out
    assert all(f"RUN-01: {ACTS[act]}" in shown for act in acts)
    assert "doing garbage" in shown
    assert "\x1b[31mlistening" not in shown


@pytest.mark.slow
def test_a_hang_fails_its_own_case(tmp_path, capsys):
    assert main([*arguments_for(["hang"], tmp_path), "--timeout", "2"]) == 1
    assert statuses(tmp_path) == ["failed", "passed"]
    assert f"RUN-01: {ACTS['hang']}" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_guest_that_always_crashes_ends_the_run_early(jobs, tmp_path):
    target = ["--no-config", "--exec", unruly_command(), "--only", "calls/*", "--jobs", jobs]
    assert main(["certify", *target, "--json", str(tmp_path / "report")]) == 1
    counts = Counter(statuses(tmp_path))
    assert counts.keys() == {"failed", "not-run"}
    assert counts["failed"] < 50 < counts["not-run"]


def test_ctrl_c_leaves_no_process_and_an_incomplete_report(tmp_path):
    announced = tmp_path / "pids"
    arguments = [*arguments_for(["reject", "announce"], tmp_path), "--timeout", "120"]
    with subprocess.Popen(
        [sys.executable, "-m", "conformance", *arguments],
        cwd=ROOT,
        env=os.environ | {"PIDS": str(announced)},
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as harness:
        while harness.poll() is None and not announced.exists():
            time.sleep(0.05)
        pids = announced.read_text().split()
        harness.send_signal(signal.SIGINT)
    assert harness.returncode != 0
    assert len(pids) == 2
    assert have_ended(pids)
    assert statuses(tmp_path) == ["passed", "passed", "not-run", "not-run"]
    assert json.loads((tmp_path / "report").read_bytes())["verdict"] == "incomplete"
