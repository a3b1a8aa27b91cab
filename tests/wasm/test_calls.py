"""Calls into small components of both ABIs."""

import json
import signal
import subprocess
import sys
import threading

import pytest

from conformance.core.errors import ImplementationFault, NotApplicable
from conformance.core.messages import KINDS, Description, Failure, HostFailure, Reply, Request, Success
from conformance.targets.wasm.engine import MAX_INSTANCES
from conformance.targets.wasm.limits import GENEROUS
from tests.wasm.components import ABIS, ECHO, RELAY, SPIN, component, fault_of, replying

MIB = 1024 * 1024
either_abi = pytest.mark.parametrize("abi", ABIS)


def unless_empty(body):
    """Runs `body`, but answers empty params at once."""
    return f"(if (i32.eqz (local.get $size)) (then (return {ECHO}))) {body}"


@either_abi
@pytest.mark.parametrize("size", [0, 1, 4095, 4096, 4097, 70_001])
def test_bytes_cross_unchanged_in_both_directions(start, abi, size):
    text = "".join(chr(index * 7 % 128) for index in range(size))
    requests = []

    def provider(request):
        requests.append(request)
        return Reply(200, text[::-1].encode())

    assert start(abi).execute(text, None, provider) == Success(text[::-1])
    assert requests == [Request("POST", "https://api.github.com/echo", {}, text, 10_000)]


@either_abi
def test_describe(start, abi):
    assert start(abi).describe() == Description("{}", "{}")


@pytest.mark.parametrize("kind", KINDS)
def test_the_new_abi_carries_every_host_failure(start, kind):
    outcome = start().execute("{}", None, lambda request: HostFailure(kind, "cödé", None))
    assert outcome == Failure(kind, "cödé", None)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("auth-required", "credential_unavailable"),
        ("network-denied", "policy_denied"),
        ("client", "network_error"),
        ("output-too-large", "response_body_limit_exceeded"),
    ],
)
def test_the_old_abi_gets_a_host_failure_as_text(start, kind, text):
    assert start("0.3.0").execute("{}", None, lambda request: HostFailure(kind)).code == text


@pytest.mark.parametrize("kind", ["input", "executor", "operation-failed"])
def test_what_the_old_abi_cannot_say_is_not_applicable(start, kind):
    guest = start("0.3.0")
    with pytest.raises(NotApplicable, match=kind):
        guest.execute("{}", None, lambda request: HostFailure(kind))
    assert guest.execute("{}", None, replying(b"1")) == Success("1")


PARAMS_AS_ERROR = "(call $error_text (local.get $params) (local.get $size))"


@pytest.mark.parametrize(
    ("error", "failure"),
    [
        ('{"code":"a","kind":"auth_required","message":"m"}', Failure("auth-required", "a", "m")),
        ('{"code":"a","kind":"output_too_large"}', Failure("output-too-large", "a")),
        ("plain words", Failure("operation-failed", "plain words")),
    ],
)
def test_the_old_abi_error_is_read(start, error, failure):
    assert start("0.3.0", PARAMS_AS_ERROR).execute(error, None, replying()) == failure


@pytest.mark.parametrize(
    ("execute", "params", "cause"),
    [
        (PARAMS_AS_ERROR, '{"code":"a","kind":"auth-required"}', "fails with an unknown error kind"),
        (PARAMS_AS_ERROR, '{"code":"a"}', "fails with an unknown error kind"),
        (PARAMS_AS_ERROR, '{"code":1,"kind":"input"}', "gives a malformed outcome"),
        ("(i32.const 0)", "{}", "gives a malformed outcome"),
    ],
)
def test_a_malformed_old_abi_outcome_is_a_fault(start, execute, params, cause):
    assert fault_of(start("0.3.0", execute), params).cause == cause


def test_a_lone_surrogate_cannot_be_put_to_a_component(start):
    with pytest.raises(NotApplicable, match="surrogate"):
        start().execute('"\ud800"', None, replying())


@either_abi
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("unreachable", "unreachable"),
        ("(i32.load (i32.const -4))", "out of bounds"),
        ("(call $succeed (i32.const 0) (i32.const 100000000))", "out of bounds"),
        ("(call $deep)", "call stack exhausted"),
    ],
)
def test_a_trap_fails_one_call(start, abi, body, words):
    guest = start(abi, unless_empty(body), extra="(func $deep (result i32) (call $deep))")
    fault = fault_of(guest)
    assert fault.cause == "traps"
    assert words in fault.detail
    assert guest.execute("", None, replying()) == Success("")


def test_output_that_is_not_utf8_is_a_trap(start):
    assert "utf-8" in fault_of(start(), provider=replying(b"\xff")).detail


def test_a_huge_request_body_is_refused_before_it_is_copied(start):
    guest = start(
        execute="(drop (memory.grow (i32.const 8000))) (call $relay (i32.const 0) (i32.const 500000000))"
    )
    assert fault_of(guest, provider=pytest.fail).cause == "traps"


def test_an_endless_loop_is_ended_with_its_thread(start):
    before = set(threading.enumerate())
    guest = start(execute=unless_empty(SPIN), timeout=0.5)
    guest.execute("", None, replying())
    [thread] = set(threading.enumerate()) - before
    assert fault_of(guest).cause == "does not answer in time"
    thread.join(30)
    assert not thread.is_alive()
    assert guest.execute("", None, replying()) == Success("")


def test_the_time_limit_covers_instantiation(start):
    guest = start(extra=f"(func $start {SPIN}) (start $start)", timeout=0.1)
    assert fault_of(guest).cause == "does not answer in time"


def test_the_time_limit_covers_a_guest_that_never_stops_asking(start):
    guest = start(execute=f"(loop $again (drop {RELAY}) (br $again)) unreachable", timeout=0.1)
    assert fault_of(guest).cause == "does not answer in time"


@pytest.mark.parametrize(
    "error", [ImplementationFault("endless request loop"), KeyError(1), KeyboardInterrupt()]
)
def test_what_the_provider_raises_comes_out(start, error):
    def provider(request):
        raise error

    guest = start()
    with pytest.raises(type(error)) as caught:
        guest.execute("{}", None, provider)
    assert caught.value is error
    assert guest.execute("{}", None, replying(b"1")) == Success("1")


def test_ctrl_c_ends_a_spinning_component(tmp_path):
    path = tmp_path / "spin.wasm"
    path.write_bytes(component(execute=f"(drop {RELAY}) {SPIN}"))
    script = f"""
import pathlib, signal
from conformance.targets.wasm import WasmTarget
from conformance.core.messages import Reply
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGALRM, lambda *_: print("spinning", flush=True))
guest = WasmTarget(pathlib.Path({json.dumps(str(path))}), False, 600).open().guest
guest.execute("", None, lambda request: (signal.setitimer(signal.ITIMER_REAL, 0.2), Reply())[1])
"""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", script], stdout=pipe, stderr=pipe, text=True) as child:
        assert child.stdout.readline() == "spinning\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")
    assert child.returncode == -signal.SIGINT


@pytest.mark.parametrize(
    ("sandbox", "mebibytes", "granted"),
    [(True, 9, True), (True, 10, False), (False, 1000, True), (False, 1024, False)],
)
def test_memory_is_bounded(start, sandbox, mebibytes, granted):
    grows = f"(i32.ge_s (memory.grow (i32.const {mebibytes * 16})) (i32.const 0))"
    guest = start(execute=f"(call $succeed (local.get $params) {grows})", sandbox=sandbox)
    assert guest.execute("y", None, replying()) == Success("y" if granted else "")


@pytest.mark.parametrize("address", [1000, MIB, 5 * MIB])
def test_a_call_sees_nothing_of_the_memory_of_the_one_before(start, address):
    swaps_a_byte = f"""(drop (memory.grow (i32.const 100)))
        (i32.store8 (i32.const 500) (i32.load8_u (i32.const {address})))
        (i32.store8 (i32.const {address}) (i32.const 65))
        (call $succeed (i32.const 500) (i32.const 1))"""
    guest = start(execute=swaps_a_byte)
    assert [guest.execute("", None, replying()) for _ in range(3)] == [Success("\0")] * 3


def test_traps_give_their_instances_back(start):
    guest = start(execute=unless_empty("unreachable"))
    for _ in range(MAX_INSTANCES * GENEROUS.memories + 1):
        assert "unreachable" in fault_of(guest).detail
    assert guest.execute("", None, replying()) == Success("")
