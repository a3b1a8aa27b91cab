"""The command in a process of its own: workers and signals."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.adapters.support import have_ended

ROOT = Path(__file__).parents[2]
COMMAND = ["-m", "conformance"]
MAIN = "from conformance.cli import main; raise SystemExit(main())"
PLAIN_CALLS = ["-c", f"import tests.cli.plain_calls; {MAIN}"]
# A second thread makes the workers spawn, as they do on macOS.
WITHOUT_FORK = ["-c", f"from threading import *; Thread(target=Event().wait, daemon=True).start(); {MAIN}"]


@pytest.fixture
def start(tmp_path):
    started = []

    def run(guest, *words, launcher=PLAIN_CALLS):
        target = "--python", f"tests.cli.guests:{guest}"
        argv = [sys.executable, *launcher, "certify", "--no-config", *target, "--json=report.json", *words]
        env = os.environ | {"PYTHONPATH": str(ROOT)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        started.append(subprocess.Popen(argv, cwd=tmp_path, env=env, start_new_session=True, **pipes))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.communicate()


def finish(process, folder):
    output = process.communicate(timeout=120)[0]
    assert "Traceback" not in output
    report = json.loads((folder / "report.json").read_text())
    return process.returncode, report | {"started": None, "seconds": None}


def pids_once_hanging(process, folder):
    while not (folder / "pids").exists():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    return json.loads((folder / "pids").read_text())


@pytest.mark.slow
def test_workers_give_the_report_of_a_serial_run(start, tmp_path):
    words = "BreaksGetIssue", "--in-process", "--tools=get_issue,get_repo,list_branches"
    serial = finish(start(*words, "-j1", launcher=COMMAND), tmp_path)
    assert serial[0] == 1
    assert finish(start(*words, "-j3", launcher=COMMAND), tmp_path) == serial
    assert finish(start(*words, "-j2", launcher=WITHOUT_FORK), tmp_path) == serial


@pytest.mark.parametrize(("jobs", "number"), [(1, signal.SIGINT), (2, signal.SIGINT), (2, signal.SIGTERM)])
def test_an_interrupt_leaves_no_process_and_a_partial_report(start, tmp_path, jobs, number):
    process = start("HangsInGetIssue", f"-j{jobs}", "--only=calls/*/smallest", "--timeout=600")
    pids = pids_once_hanging(process, tmp_path)
    os.killpg(process.pid, number)  # as a terminal does
    process.send_signal(number)  # and as tox then does again
    code, report = finish(process, tmp_path)
    assert (code, report["verdict"], report["counts"]["failed"]) == (130, "incomplete", 0)
    assert report["counts"]["passed"] > 0 < report["counts"]["not-run"]
    assert have_ended(pids)


def test_workers_and_guests_die_with_a_killed_harness(start, tmp_path):
    process = start("HangsInGetIssue", "-j2", "--only=calls/*/smallest", "--timeout=600")
    pids = pids_once_hanging(process, tmp_path)
    process.kill()
    assert have_ended(pids)


def test_a_worker_that_dies_is_never_a_pass(start):
    process = start("Vanishes", "--in-process", "-j2", "--only=calls/*/smallest")
    assert "a worker died (exit status 7)" in process.communicate(timeout=120)[0]
    assert process.returncode == 2
