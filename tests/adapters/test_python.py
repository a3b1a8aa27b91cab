import json
import sys
from contextlib import closing

import pytest

from conformance.core.errors import CannotRun
from conformance.core.messages import Description, Failure, HostFailure, Reply, Request, Success
from conformance.targets.python import PythonTarget
from tests.adapters.support import answering, outcome_of

UNRULY = "tests.adapters.unruly_python"
EITHER_WAY = [pytest.param(True, id="in-process"), pytest.param(False, id="child")]


def opened(spec=UNRULY, in_process=False, timeout=30):
    return closing(PythonTarget(spec, in_process, timeout).open())


@pytest.fixture(scope="module", params=EITHER_WAY)
def session(request):
    with opened(in_process=request.param) as started:
        yield started


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


def test_describe_and_failure(session):
    assert session.guest.describe() == Description("{}", "unruly")
    assert outcome_of(session, "reject") == Failure("input", "c", None)


@pytest.mark.parametrize("body", [b"", "é".encode(), b"\xff"])
def test_a_request_goes_out_and_bytes_come_back(session, body):
    requests = []
    outcome = session.guest.execute(
        "echo-answer", None, lambda sent: requests.append(sent) or Reply(201, body)
    )
    assert requests == [Request("GET", "u", {"a": "b"}, None, 1)]
    assert json.loads(outcome.output) == {
        "type": "http_response",
        "status": 201,
        "headers": {},
        "body": [*body],
    }


def test_a_host_failure(session):
    outcome = session.guest.execute("echo-answer", None, answering(HostFailure("executor", "c", "m", True)))
    expected = {"type": "http_failure", "kind": "executor", "code": "c", "message": "m", "request_sent": True}
    assert json.loads(outcome.output) == expected


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        ("raise", "raises ZeroDivisionError"),
        ("recurse", "raises RecursionError"),
        ("sys-exit", "raises SystemExit"),
        ("raise-surrogate", "raises SystemExit"),
        ("none", "gives a malformed outcome"),
        ("bytes-output", "gives a malformed outcome"),
        ("surrogate-output", "gives a malformed outcome"),
        ("unknown-kind", "fails with an unknown error kind"),
        ("surrogate-url", "gives a malformed request"),
        ("bytes-body", "gives a malformed request"),
        ("no-url", "gives a malformed request"),
        ("retry-forever", "endless request loop"),
        ("swallow-everything", "endless request loop"),
    ],
)
def test_misbehaviour_has_one_cause_either_way(session, act, cause):
    fault = outcome_of(session, act)
    assert fault.cause == cause
    assert (fault.detail + fault.log).encode()
    assert outcome_of(session, "ok") == Success("ok")


def test_the_log_of_an_exception_is_the_guests_traceback(session):
    log = outcome_of(session, "raise").log
    assert "unruly_python.py" in log
    assert "in_process.py" not in log


def test_a_request_through_an_earlier_calls_http_is_a_fault(session):
    assert outcome_of(session, "keep-http") == Success("ok")
    assert outcome_of(session, "use-kept-http").cause == "makes a request after the end of its call"


@pytest.mark.parametrize(
    ("act", "timeout", "told"),
    [
        ("hang", 0.5, "does not answer in time"),
        ("os-exit", 30, "exit status 7"),
        ("segfault", 30, "signal 11"),
    ],
)
def test_a_child_contains_what_no_process_survives(act, timeout, told):
    with opened(timeout=timeout) as session:
        assert told in str(outcome_of(session, act))
        assert outcome_of(session, "ok") == Success("ok")


def test_in_a_child_prints_go_to_the_log_and_standard_input_is_empty():
    with opened() as session:
        fault = outcome_of(session, "chatter")
    assert fault.detail == "ValueError: read ''"
    assert fault.log.startswith("by print\nby descriptor\n")


@pytest.mark.parametrize("attribute", ["", ":Guest", ":instance", ":factory"])
def test_a_module_class_object_or_factory_is_a_guest(attribute):
    with opened(UNRULY + attribute, in_process=True) as session:
        assert outcome_of(session, "ok") == Success("ok")


@pytest.mark.parametrize("in_process", EITHER_WAY)
@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("no_such.module:guest", "there is no module 'no_such.module'"),
        ("src/guest.py:guest", "is not MODULE:ATTR"),
        (f"{UNRULY}:absent", "has no attribute 'absent'"),
        (f"{UNRULY}:OK", "lacks schema, description, execute"),
        (f"{UNRULY}:needs_argument", "called with no arguments"),
    ],
)
def test_a_spec_that_names_no_guest_cannot_run(spec, reason, in_process):
    with pytest.raises(CannotRun, match=reason):
        opened(spec, in_process)


@pytest.mark.parametrize("in_process", EITHER_WAY)
def test_the_current_folder_is_importable_and_a_missing_dependency_is_named(folder, in_process):
    (folder / "needy_guest.py").write_text("import absent_dependency\n")
    with pytest.raises(CannotRun, match=r"(?s)importing needy_guest failed.*line 1.*'absent_dependency'"):
        opened("needy_guest:guest", in_process)


def test_the_digest_covers_the_whole_package_without_importing_it(folder):
    package = folder / "my_guest"
    package.mkdir()
    (package / "__init__.py").write_text("raise SystemExit")
    (package / "rules.py").write_text("LIMIT = 100")
    target = PythonTarget("my_guest.main:guest", False, 1)
    before = target.digest()
    (package / "rules.pyc").write_text("compiled")
    assert target.digest() == before
    (package / "rules.py").write_text("LIMIT = 101")
    assert target.digest() != before
