"""How many copies of a target run at once, and what comes of copies that get in each other's way."""

import json
import os
import shlex
import sys

import pytest
from msgspec.structs import replace

from conformance.app.build import build_target
from conformance.cli import main
from conformance.core.settings import Settings
from conformance.engine.parallel import jobs_for
from conformance.targets.confinement import bubblewrap
from conformance.targets.network import SHARE_VARIABLE, why_shared
from tests.built_in import CONTRACT
from tests.engine.scripted import plan_of

needs_a_private_network = pytest.mark.skipif(bool(why_shared()), reason=why_shared())
needs_confinement = pytest.mark.skipif(bool(bubblewrap.why_unavailable()), reason="no bubblewrap")

GUEST = """
import os, sys, time
from pathlib import Path
from reference_impl import line_protocol

folder, habit = Path(sys.argv[1]), sys.argv[2]
reference = line_protocol.guest

class Guest:
    def execute(self, params, context, http):
        # After the opening calls, a copy waits for a rival, so that the two surely meet.
        while not params.isascii() and not (folder / "met").exists():
            time.sleep(0.01)
        if habit == "is wrong" and "get_repo" in context and not params.isascii():
            return {"type": "success", "output": "{}"}
        return reference.execute(params, context, http)

line_protocol.guest = Guest()
try:
    os.mkdir(folder / "lock")
except FileExistsError:
    (folder / "met").touch()
    sys.exit("another copy is running")
try:
    line_protocol.Server(sys.stdin.buffer, sys.stdout.buffer, sys.stderr).run()
finally:
    os.rmdir(folder / "lock")
"""


@pytest.fixture(autouse=True)
def many_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(64)), raising=False)


def jobs_of(settings):
    return jobs_for(replace(plan_of([]), settings=settings, target=build_target(settings, CONTRACT)))


@pytest.mark.parametrize(
    ("settings", "jobs"),
    [
        (Settings(), 4),
        (Settings(wasm="a.wasm"), 4),
        (Settings(python="a"), 4),
        (Settings(python="a", in_process=True), 1),
        pytest.param(Settings(exec="a"), 4, marks=needs_a_private_network),
        (Settings(exec="docker run -i a"), 1),
        (Settings(exec="docker run -i a", jobs=9), 9),
        pytest.param(Settings(mcp="a"), 4, marks=needs_confinement),
        (Settings(mcp="a", unconfined=True), 1),
    ],
)
def test_only_copies_that_are_kept_apart_run_at_once_by_default(settings, jobs):
    assert jobs_of(settings) == jobs


def test_a_command_that_shares_the_network_runs_alone(monkeypatch):
    monkeypatch.setenv(SHARE_VARIABLE, "1")
    assert jobs_of(Settings(exec="a")) == 1


@pytest.mark.slow
@needs_a_private_network
@pytest.mark.parametrize(("habit", "failed"), [("is right", set()), ("is wrong", {"get_repo"})])
def test_a_guest_that_takes_a_lock_fails_only_for_its_own_faults(tmp_path, habit, failed):
    (tmp_path / "guest.py").write_text(GUEST)
    command = shlex.join([sys.executable, str(tmp_path / "guest.py"), str(tmp_path), habit])
    flags = ["--only", "calls/*", "--only", "encoding/*", "--tools", "get_repo,create_repo"]
    report = tmp_path / "report.json"
    assert main(["certify", "--no-config", "--exec", command, *flags, "--json", str(report)]) == len(failed)
    results = json.loads(report.read_bytes())["results"]
    assert (tmp_path / "met").exists()
    assert {result["tool"] for result in results if result["status"] != "passed"} == failed
