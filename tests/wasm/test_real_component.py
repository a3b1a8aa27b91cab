"""A component that componentize-py builds from probe/, with all of WASI linked in."""

import json
import shutil
import socket
import subprocess
import sysconfig
import time
from pathlib import Path

import pytest

from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.messages import Description, Failure, HostFailure, Reply, Request
from conformance.targets.wasm import runtime
from conformance.targets.wasm.guest import LOG_BYTES, WasmGuest
from conformance.targets.wasm.runtime import CompiledComponent

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("componentize")]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).with_name("probe"), tmp_path_factory.mktemp("build") / "probe")
    builder = Path(sysconfig.get_path("scripts"), "componentize-py")
    arguments = ["-d", "world.wit", "-w", "sandboxed-tool", "componentize", "app", "-o", "probe.wasm"]
    subprocess.run([builder, *arguments], cwd=folder, check=True)
    return CompiledComponent(folder / "probe.wasm", (folder / "probe.wasm").read_bytes(), sandbox=False)


@pytest.fixture
def guest(program):
    guest = WasmGuest(program, 60)
    yield guest
    guest.close()


def run(guest, *call, context=None, provider=pytest.fail):
    outcome = guest.execute(json.dumps(call), context, provider)
    return outcome if isinstance(outcome, Failure) else json.loads(outcome.output)


def test_describe(guest):
    assert guest.describe() == Description('{"type": "object"}', "A probe, ünïcödé")


def test_each_call_gets_a_fresh_instance(guest):
    assert [run(guest, "count") for _ in range(3)] == [1, 1, 1]


@pytest.mark.parametrize(("body", "timeout_ms"), [(None, None), ("", 0), ("é😀\0", 2**32 - 1)])
def test_a_request_and_its_reply_cross_whole(guest, body, timeout_ms):
    url, every_byte, requests = "https://api.github.com/a/../%2f?é", bytes(range(256)), []

    def provider(request):
        requests.append(request)
        return Reply(418, every_byte, {"Link": '<é>; rel="next"'})

    sent = None if body is None else body.encode().hex()
    reply = run(guest, "fetch", "PUT", url, '{"Accept":"a"}', sent, timeout_ms, provider=provider)
    assert requests == [Request("PUT", url, {"Accept": "a"}, body, timeout_ms)]
    assert reply == [418, {"Link": '<é>; rel="next"'}, every_byte.hex()]


def test_a_host_failure_crosses_whole(guest):
    refusal = HostFailure("network-denied", None, "no", request_sent=True)
    seen = run(guest, "fetch", "GET", "u", "{}", None, None, provider=lambda request: refusal)
    assert seen == ["NETWORK_DENIED", None, "no", True]


@pytest.mark.parametrize(("headers", "body"), [("", None), ("[]", None), ('{"a":1}', None), ("{}", "ff")])
def test_a_malformed_request_is_a_fault(guest, headers, body):
    with pytest.raises(ImplementationFault, match="gives a malformed request"):
        run(guest, "fetch", "GET", "u", headers, body, None)


def test_the_other_host_functions_answer(guest):
    before = time.time()
    seen = run(guest, "other_host_functions")
    assert before - 1 <= seen.pop("now") / 1000 <= time.time()
    assert seen == {"read": None, "invoked": None, "secrets": [True, False]}


def test_it_sees_no_environment(guest, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "canary")
    assert "canary" not in run(guest, "environment").values()


def test_it_sees_no_file(guest):
    assert run(guest, "read", __file__, context="ctx") == Failure("executor", "FileNotFoundError", "ctx")


def test_it_reaches_no_address(guest):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert run(guest, "connect", server.getsockname()[1]) == Failure("executor", "PermissionError")


def test_a_fault_carries_the_end_of_all_it_wrote(guest, capfd):
    with pytest.raises(ImplementationFault) as caught:
        run(guest, "exit_loudly", 100_000)
    assert caught.value.cause == "exits during a call"
    assert caught.value.log.endswith("x\nto stdout\nto stderr\nwarn: to the log\n")
    assert len(caught.value.log) == LOG_BYTES
    assert capfd.readouterr() == ("", "")


def test_the_time_limit_holds_while_it_sleeps(program, monkeypatch):
    guest = WasmGuest(program, 2)
    with pytest.raises(ImplementationFault, match="does not answer in time"):
        run(guest, "sleep", 3600)
    assert run(guest, "count") == 1

    monkeypatch.setattr(runtime, "MAX_INSTANCES", 1)
    with pytest.raises(CannotRun, match="timed out and are still blocked"):
        run(guest, "count")
    guest.close()
