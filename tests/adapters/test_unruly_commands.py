"""A badly behaved command fails one call, with the cause and its log, and the next call starts afresh."""

import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from conformance.core.errors import CannotRun, ImplementationFault
from conformance.core.messages import Reply, Success
from conformance.targets import line_guest
from conformance.targets.command import ExecTarget
from tests.adapters.support import answering, have_ended, outcome_of, unruly_command

EXITS = "exits before the end of its input"
NOT_JSON = "writes a line that is not JSON"


def opened(*arguments, timeout=30):
    return closing(ExecTarget(unruly_command(*arguments), timeout).open())


def assert_fails_then_recovers(session, act, cause, detail):
    pid = outcome_of(session, "pid").output
    fault = outcome_of(session, act)
    assert isinstance(fault, ImplementationFault)
    assert fault.cause == cause
    assert detail in fault.detail
    assert fault.log.endswith("x" * 100 if act == "endless-log" else f"doing {act}\n")
    assert len(fault.log) <= 4096
    assert have_ended([pid])
    assert outcome_of(session, "ok") == Success("ok")


@pytest.mark.parametrize(
    ("act", "cause", "detail"),
    [
        ("crash", EXITS, "exit status 3"),
        ("signal", EXITS, "signal 9"),
        ("half-line-exit", EXITS, """13 bytes had arrived: '{"type":"succ'"""),
        ("exit-after-outcome", EXITS, "exit status 0"),
        ("close-output", "closes its standard output", "nothing of a message had arrived"),
        ("garbage", NOT_JSON, r"'\x1b[31mlistening on 8080'"),
        ("blank-line", NOT_JSON, "log to standard error"),
        ("surrogate", NOT_JSON, r"\ud800"),
        ("array", "writes a line that is not a JSON object", "[1]"),
        ("latin-1", "writes a line that is not UTF-8", "at byte 31"),
        ("endless-log", "floods standard error", "64 MiB"),
        ("endless-requests", "endless request loop", "over 25 requests"),
        ("oversized", "sends an oversized message", "67,108,864 bytes"),
        ("nested", "sends a deeply nested message", "256 levels"),
        ("bottomless", "sends a deeply nested message", "256 levels"),
        ("unknown-kind", "fails with an unknown error kind", "'auth_required'; the kinds are auth-required"),
        ("unknown-type", "sends a message of the wrong type", "['success']"),
        ("output-as-object", "gives a malformed outcome", "$.output"),
        ("body-as-object", "gives a malformed request", "$.body"),
        ("two-outcomes", "writes after the end of a call", "success"),
        ("late-request", "writes after the end of a call", "http_request"),
    ],
)
def test_misbehaviour_fails_its_own_call_alone(act, cause, detail):
    with opened() as session:
        assert_fails_then_recovers(session, act, cause, detail)


@pytest.mark.parametrize(
    ("act", "cause", "detail"),
    [
        ("hang", "does not answer in time", "the limit is 0.5 s"),
        ("dawdle", "does not answer in time", "the limit is 0.5 s"),
        ("drip", "leaves a line unfinished", "bytes had arrived"),
        ("half-line-hang", "leaves a line unfinished", '{"type":"succ'),
    ],
)
def test_the_time_limit_is_for_the_whole_call(act, cause, detail):
    with opened(timeout=0.5) as session:
        assert_fails_then_recovers(session, act, cause, detail)


def test_a_child_that_does_not_read_cannot_block_a_write():
    with opened(timeout=0.5) as session:
        with pytest.raises(ImplementationFault, match=r"does not read its input: in 0.5 s it took [\d,]+ of"):
            session.guest.execute("deaf", None, answering(Reply(body=b"x" * 2_000_000)))
        assert outcome_of(session, "ok") == Success("ok")


def test_a_long_log_alone_is_no_fault():
    with opened() as session:
        assert outcome_of(session, "long-log") == Success("ok")


def test_an_exit_shows_though_a_grandchild_holds_the_pipes():
    with opened() as session:
        fault = outcome_of(session, "orphan")
        assert fault.cause == EXITS
        assert have_ended(fault.log.rpartition("pids ")[2].split())


def test_an_exit_between_calls_fails_one_call():
    with opened() as session:
        pid = int(outcome_of(session, "pid").output)
        os.kill(pid, signal.SIGKILL)
        assert have_ended([pid])
        assert outcome_of(session, "ok").cause == EXITS
        assert outcome_of(session, "ok") == Success("ok")


def test_a_message_between_calls_is_not_the_next_answer():
    with opened() as session:
        pid = int(outcome_of(session, "write-on-signal").output)
        os.kill(pid, signal.SIGUSR1)
        assert have_ended([pid])
        assert outcome_of(session, "ok").cause == "writes between calls"


def test_close_ends_the_children_too():
    with opened() as session:
        pids = outcome_of(session, "parent").output.split()
    assert have_ended(pids)


HARNESS = """
import sys
from conformance.targets.command import ExecTarget
from conformance.core.messages import Reply
guest = ExecTarget(sys.argv[1], 600).open().guest
guest.execute("stubborn", None, lambda request: print(request.url, flush=True) or Reply())
"""


@pytest.mark.parametrize(
    "ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name
)
def test_no_process_outlives_the_harness(ending):
    with subprocess.Popen(
        [sys.executable, "-c", HARNESS, unruly_command()],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as harness:
        pids = [int(pid) for pid in harness.stdout.readline().split()]
        harness.send_signal(ending)
    assert len(pids) == 2
    assert have_ended(pids)


def test_an_interrupt_ends_the_call_and_its_process_at_once():
    pids = []

    def interrupt(request):
        pids.extend(request.url.split())
        raise KeyboardInterrupt

    with opened() as session:
        with pytest.raises(KeyboardInterrupt):
            session.guest.execute("stubborn", None, interrupt)
        assert have_ended(pids)


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [("silent", "does not answer in time"), ("banner", NOT_JSON), ("stillborn", EXITS)],
)
def test_a_guest_that_never_shakes_hands_is_not_started_again_and_again(flaw, cause, monkeypatch):
    monkeypatch.setattr(line_guest, "MIN_START_SECONDS", 0)
    greetings = []
    target = ExecTarget(unruly_command(flaw), 0.3 if flaw == "silent" else 30)
    guest = target.open(trace=lambda direction, message: greetings.append(message)).guest
    for _ in range(5):
        with pytest.raises(ImplementationFault, match="ghconform smoke") as raised:
            guest.describe()
        assert raised.value.cause == f"no handshake: {cause}"
    assert len(greetings) == 2


def test_another_protocol_version_cannot_run():
    with pytest.raises(CannotRun, match="version 2 of the line protocol"):
        opened("future")


def test_a_guest_need_not_answer_a_second_hello():
    with opened("one-hello") as session:
        assert outcome_of(session, "pid") == outcome_of(session, "pid")
        assert outcome_of(session, "two-outcomes").cause == "writes after the end of a call"
