import io
import json
import subprocess
import sys

from reference_impl.line_protocol import Server

HELLO = {"type": "hello", "protocol": 1}
EXECUTE = {"type": "execute", "params": "{}", "context": '{"capability_id": "github.get_authenticated_user"}'}


def serve(*messages):
    lines = [message if isinstance(message, bytes) else json.dumps(message).encode() for message in messages]
    sink, log = io.BytesIO(), io.StringIO()
    Server(io.BytesIO(b"\n".join(lines)), sink, log).run()
    return [json.loads(line) for line in sink.getvalue().splitlines()], log.getvalue()


def test_a_call_asks_for_its_request_and_ends_in_an_outcome():
    (request, outcome), log = serve(
        EXECUTE | {"unknown": 1}, {"type": "http_response", "status": 200, "body": "[]"}
    )
    assert (request["type"], request["url"]) == ("http_request", "https://api.github.com/user")
    assert (outcome, log) == ({"type": "success", "output": "[]"}, "")


def test_base64_bodies_and_host_failures_reach_the_guest():
    binary = {"type": "http_response", "status": 200, "body_base64": "/w=="}
    answers, _ = serve(EXECUTE, binary, EXECUTE, {"type": "http_failure", "kind": "network-denied"})
    assert [answer["code"] for answer in answers[1::2]] == [
        "github_api_invalid_utf8",
        "github_api_egress_denied",
    ]


def test_malformed_lines_are_named_and_survived():
    answers, log = serve(b"\xff", b"", b"[" * 100_000, {"type": "execute"}, HELLO)
    assert [answer["type"] for answer in answers] == ["hello"]
    assert [line.split()[3] for line in log.splitlines()] == ["1", "3", "4"]
    assert "missing required field `params`" in log


def test_a_saved_conversation_may_have_a_bom_and_crlf():
    assert serve(b"\xef\xbb\xbf" + json.dumps(HELLO).encode() + b"\r") == serve(HELLO)


def test_a_malformed_or_missing_reply_fails_only_that_call():
    answers, log = serve(EXECUTE, b"garbage", EXECUTE)
    assert [answer.get("kind") for answer in answers] == [None, "executor", None, "executor"]
    assert "line 2 is no http_response" in log
    assert "ended before the reply" in log


def test_the_command_starts_without_the_hosts_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "reference_impl", "serve"]
    done = subprocess.run(command, input='{"type": "describe"}\n', capture_output=True, text=True, check=True)
    assert len(json.loads(json.loads(done.stdout)["schema"])["oneOf"]) == 49
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "msgspec" in imported
    assert not imported & {"httpx", "jsonschema", "mcp"}
