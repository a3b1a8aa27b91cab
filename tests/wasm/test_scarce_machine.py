"""On a machine that is short of something, a good component runs or the run stops. It never "traps"."""

import subprocess
import sys
import threading

import pytest

from conformance.core.errors import CannotRun
from tests.wasm.components import ECHO, RELAY, component, instances, replying

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")

SCRIPT = """
import pathlib, resource
from conformance.core.errors import CannotRun
from conformance.core.messages import Reply
from conformance.targets.wasm import WasmTarget

def limit(name, amount):
    resource.setrlimit(getattr(resource, f"RLIMIT_{{name}}"), (amount, amount))

try:
    {before}
    guest = WasmTarget(pathlib.Path("tool.wasm"), {sandbox}, 60).open().guest
    {after}
    print(guest.execute("hi", None, lambda request: Reply(200, b"a" * {reply})).output)
except CannotRun as error:
    print(error)
"""
WITH_DATA = instances(1, '(memory 1) (data (i32.const 0) "its image takes a file descriptor")')
NOT_AT_FAULT = "this machine cannot run the component, which is not at fault: "


@pytest.fixture
def run(tmp_path):
    def run(before="", after="", execute=ECHO, sandbox=False, reply=1):
        (tmp_path / "tool.wasm").write_bytes(component(execute=execute, beside=WITH_DATA))
        script = SCRIPT.format(before=before, after=after, sandbox=sandbox, reply=reply)
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip()

    return run


def growing(mebibytes):
    """It traps when it gets no memory, as a compiled program does."""
    return (
        f"(if (i32.lt_s (memory.grow (i32.const {mebibytes * 16})) (i32.const 0)) (then unreachable)) {ECHO}"
    )


@pytest.mark.parametrize("sandbox", [False, True])
def test_it_runs_in_three_gigabytes_of_address_space(run, sandbox):
    assert run("limit('AS', 3_000_000 << 10)", sandbox=sandbox) == "hi"


def test_a_memory_keeps_its_content_when_it_moves(run):
    assert run("limit('AS', 3_000_000 << 10)", execute=growing(100)) == "hi"


@pytest.mark.parametrize("kind", ["AS", "DATA"])
def test_memory_that_the_machine_refuses_is_no_trap(run, kind):
    assert run(f"limit('{kind}', 1 << 30)", execute=growing(1000)).startswith(NOT_AT_FAULT + "no room")


def test_a_reply_that_the_machine_cannot_pass_on_ends_no_process(run):
    assert run("limit('AS', 1 << 30)", execute=RELAY, reply=20_000_000).startswith(NOT_AT_FAULT + "no room")


@pytest.mark.parametrize("moment", ["before", "after"])
def test_too_few_file_descriptors(run, moment):
    spare = {"before": 8, "after": 3}[moment]
    assert run(**{moment: f"limit('NOFILE', {spare})"}).startswith(NOT_AT_FAULT + "Too many open files")


def test_no_thread(start, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    guest = start()
    monkeypatch.setattr(threading.Thread, "start", refuse)  # root is exempt from RLIMIT_NPROC
    for attempt in (start, lambda: guest.execute("", None, replying())):
        with pytest.raises(CannotRun, match="not at fault: can't start new thread"):
            attempt()
    monkeypatch.undo()
    assert guest.execute("", None, replying(b"1")).output == "1"
