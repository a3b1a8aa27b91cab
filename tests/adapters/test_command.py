import json
import pickle
import shlex
import shutil
import sys
from base64 import b64decode
from contextlib import closing
from pathlib import Path

import pytest

from conformance.core.errors import CannotRun, NotApplicable
from conformance.core.messages import Description, HostFailure, Reply, Success
from conformance.targets.command import ExecTarget
from conformance.targets.process import Deadline, LineProcess
from tests.adapters.support import answering, outcome_of, unruly_command


@pytest.fixture(scope="module")
def session():
    with closing(ExecTarget(unruly_command(), 60).open()) as opened:
        yield opened


def line_for(session, answer):
    return session.guest.execute("echo-answer", None, answering(answer)).output


def test_describe(session):
    assert session.guest.describe() == Description("{}", "unruly")


@pytest.mark.parametrize(
    ("act", "output"), [("crlf", "ok"), ("unknown-keys", "ok"), ("separators", "a\u2028b\u2029c\x85d")]
)
def test_only_a_line_feed_ends_a_message_and_unknown_keys_are_ignored(session, act, output):
    assert outcome_of(session, act) == Success(output)


def test_what_we_send_is_one_line_to_any_line_reader(session):
    body = "é\r\n\x0b\x1c\x85\u2028\\\u2029"
    [line] = line_for(session, Reply(201, body.encode(), {"a": "b"})).splitlines()
    assert json.loads(line) == {"type": "http_response", "status": 201, "headers": {"a": "b"}, "body": body}


def test_a_body_that_is_not_utf8_travels_as_base64(session):
    message = json.loads(line_for(session, Reply(body=b"\xff\x00")))
    assert b64decode(message["body_base64"]) == b"\xff\x00"
    assert "body" not in message


def test_a_host_failure(session):
    assert json.loads(line_for(session, HostFailure("client", "c", None, True))) == {
        "type": "http_failure",
        "kind": "client",
        "code": "c",
        "message": None,
        "request_sent": True,
    }


def test_a_body_of_13_megabytes_goes_there_and_back(session):
    body = '{"key":"a value"},' * 750_000
    assert json.loads(line_for(session, Reply(body=body.encode())))["body"] == body


def test_params_that_utf8_cannot_carry_are_not_the_guests_fault(session):
    with pytest.raises(NotApplicable, match="surrogate"):
        session.guest.execute("\ud800", None, answering())


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("", "the command is empty"),
        ("node 'guest.mjs", "no closing quotation"),
        ("no-such-program --flag", "cannot start 'no-such-program': No such file"),
        (shlex.quote(__file__), "Permission denied"),
        (shlex.join([sys.executable, "no/such/guest.py"]), "there is no file 'no/such/guest.py'"),
    ],
)
def test_a_command_that_cannot_start(command, reason):
    with pytest.raises(CannotRun, match=reason):
        ExecTarget(command, 30).open()


def test_a_quoted_path_is_one_word_and_no_shell_reads_it(tmp_path):
    script = shutil.copy(Path(__file__).with_name("unruly_command.py"), tmp_path / "my $HOME; guest.py")
    with closing(ExecTarget(f"{shlex.quote(sys.executable)} '{script}'", 30).open()) as session:
        assert outcome_of(session, "ok") == Success("ok")


def test_the_digest_follows_the_command_and_its_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = tmp_path / "guest.mjs"
    script.write_text("one")
    target = ExecTarget(f"node guest.mjs {'x' * 5000}", 1)
    before = target.digest()
    assert pickle.loads(pickle.dumps(target)).digest() == before
    assert ExecTarget("node guest.mjs", 1).digest() != before
    script.write_text("two")
    assert target.digest() != before


def test_the_callback_sees_all_output_up_to_the_exit():
    seen = {"stdout": b"", "stderr": b""}

    def collect(stream, chunk):
        seen[stream] += chunk

    script = 'read -r line; echo "$line"; echo "$WORD" >&2; read -r _; echo late; echo last >&2'
    process = LineProcess(["/bin/sh", "-c", script], {"WORD": "first"}, on_output=collect)
    process.send({"a": 1}, Deadline(30))
    assert process.receive(Deadline(30)) == {"a": 1}
    process.close()
    assert seen == {"stdout": b'{"a":1}\nlate\n', "stderr": b"first\nlast\n"}
    assert process.exit_status == 0
