"""Streamable HTTP to a server that the harness starts, and the refusal of those that it cannot watch."""

import json
import select
import shlex
import socket
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from conformance.core.errors import ImplementationFault
from conformance.targets.mcp import client, server
from conformance.targets.network import SHARE_VARIABLE
from conformance.targets.process import Deadline
from tests.audit.running import audit, found, tiny_server
from tests.servers.running import call, said, started

HERE = Path(__file__).parent
URL = "http://127.0.0.1:3000/mcp"
GET_USER = """
    @tool(properties={"name": {"type": "string", "x-mcp-header": "Name"}})
    def get_user(name):
        header = {"authorization": CURRENT.handler.headers["authorization"]}
        return api(f"/users/{segment(name)}", headers=header)
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def http_server(tools, *habits):
    frame = (HERE / "http_frame.py").read_text().replace("from tests.", "# from tests.")
    return tiny_server(Path.cwd(), frame + dedent(tools), *habits)


def assert_it_uses_the_token(running):
    (request,) = call(running, "get_user", name="é a").requests
    assert (request.target, request.header("authorization")) == (
        "/users/%C3%A9%20a",
        f"Bearer {running.token}",
    )
    assert running.leaks() == []


@pytest.mark.parametrize(
    "habits", ["json", "sse", "sse cr", "sse resume", "stateless", "stateless sse", "redirect"]
)
def test_each_kind_of_response_is_read_and_the_header_holds_the_made_up_token(habits):
    with started(mcp=http_server(GET_USER, *habits.split()), mcp_url=URL) as running:
        assert_it_uses_the_token(running)
        assert said(running, "get_user", name="a") == "done"


def test_an_unconfined_server_is_reached_in_its_private_network():
    with started(mcp=http_server(GET_USER), mcp_url="http://localhost:3000/mcp", unconfined=True) as running:
        assert_it_uses_the_token(running)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["sse", "json", "stateless"])
def test_a_server_of_the_sdk(way, monkeypatch):
    if way == "stateless":  # The SDK also takes the handshake, so here the client offers none.
        envelope = {"_meta": client._STATELESS_ENVELOPE}
        monkeypatch.setattr(client.McpClient, "_connect", lambda self, _: self._envelope.update(envelope))
    with started(mcp=shlex.join([sys.executable, str(HERE / "sdk_server.py"), way]), mcp_url=URL) as running:
        assert_it_uses_the_token(running)
        assert said(running, "get_user", name="a") == "200"


def test_the_servers_questions_are_answered_and_its_announcements_heard():
    tools = """
        @tool
        def confirm():
            ANNOUNCEMENTS.put({"method": "notifications/tools/list_changed"})
            return ask("elicitation/create", {})["result"]["action"]
    """
    with started(mcp=http_server(tools, "sse"), mcp_url=URL) as running:
        assert said(running, "confirm") == "accept"
        running.client().serve_for(5, lambda _: running.client().tools_have_changed)
        assert running.client().tools_have_changed


@pytest.mark.parametrize(
    ("habit", "leak", "cause", "where"),
    [
        ("json", "return TOKEN", "the token is in an MCP message", "an HTTP response"),
        ("sse", "return TOKEN", "the token is in an MCP message", "an HTTP response"),
        (
            "json",
            "CURRENT.handler.head(500, debug=TOKEN)",
            "the token is in an MCP message",
            "an HTTP response",
        ),
        ("json", "print(TOKEN, flush=True)", "the token is in the log", "standard output"),
    ],
)
def test_the_token_is_watched_for_in_responses_and_logs(habit, leak, cause, where):
    with started(mcp=http_server(f"@tool\ndef leak(): {leak}", habit), mcp_url=URL) as running:
        call(running, "leak")
        (finding,) = running.leaks()
    assert (finding.cause, finding.differences[0].where) == (cause, where)


@pytest.mark.parametrize(
    ("deed", "cause"),
    [
        ("os._exit(3)", "exits"),
        ("threading.Event().wait()", "does not answer in time"),
        ("sys.exit()", "ends an HTTP response without the answer"),
    ],
)
def test_a_fault_ends_one_call_and_the_next_gets_a_new_server(deed, cause):
    with started(mcp=http_server(f"{dedent(GET_USER)}\n@tool\ndef fail(): {deed}"), mcp_url=URL) as running:
        assert call(running, "fail", limit=0.8).response.cause == cause
        assert said(running, "get_user", name="a") == "done"


@pytest.mark.parametrize("habit", ["sse", "stateless"])
def test_a_cancelled_call_need_not_be_answered(habit):
    tools = f"{dedent(GET_USER)}\n@tool\ndef wait(): threading.Event().wait(0.1); sys.exit()"
    with started(mcp=http_server(tools, habit), mcp_url=URL) as running:
        ours, deadline = running.client(), Deadline(5)
        ours.cancel(ours.begin_call("wait", "{}", deadline), deadline)
        ours.serve_for(0.4, lambda _: False)
        assert said(running, "get_user", name="a") == "done"
        assert running.client() is ours


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("http://127.0.0.1:3000/sse", "HTTP 404: No such page"),
        ("http://127.0.0.1:3001/mcp", "does not listen: nothing was at 127.0.0.1:3001"),
    ],
)
def test_a_wrong_path_or_port_is_named(url, words, monkeypatch):
    if "3001" in url:
        monkeypatch.setattr(server, "Deadline", lambda _: Deadline(0.3))
    with (
        started(mcp=http_server(GET_USER), mcp_url=url) as running,
        pytest.raises(ImplementationFault, match=words),
    ):
        running.client()


@pytest.mark.slow
@pytest.mark.parametrize("is_sound", [True, False])
def test_an_audit_over_http(is_sound, tmp_path):
    command = http_server(GET_USER if is_sound else GET_USER.replace("segment(name)", "quote(name)"), "sse")
    code, report = audit(tmp_path, "--mcp", command, "--mcp-url", URL, "--only", "*/param-name")
    assert (code, bool(found(report))) == ((0, False) if is_sound else (1, True))
    assert URL in json.dumps(report["command"])


def test_a_server_that_already_runs_is_never_contacted(tmp_path, capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        (tmp_path / "c.json").write_text(json.dumps({"servers": {"a": {"type": "http", "url": url}}}))
        for flags in (["--mcp", url], ["--mcp-config", "c.json"]):
            assert audit(tmp_path, *flags) == (2, None)
            assert "Give the command that starts it as well" in capsys.readouterr().err
        monkeypatch.setenv(SHARE_VARIABLE, "1")
        assert audit(tmp_path, "--mcp", http_server(GET_USER), "--mcp-url", url, "--unconfined") == (2, None)
        assert "--mcp-url needs a private network" in capsys.readouterr().err
        assert select.select([listener], [], [], 0)[0] == []


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--mcp", "https://mcp.invalid/key-in-the-path"], "the server at mcp.invalid is remote"),
        (["--mcp", "npx -y mcp-remote https://mcp.invalid/key-in-the-path"], "at mcp.invalid is remote"),
        (["--mcp", "true", "--mcp-url", "http://mcp.invalid:3000/key-in-the-path"], "is remote"),
        (["--mcp", "docker run -i --rm image"], "docker runs the server in a container"),
        (["--mcp", "docker compose up"], "docker runs the server in a container"),
        (["--mcp", "sudo -E -u me docker run -i image"], "docker runs the server in a container"),
        (["--mcp", "sh -c 'A=b exec /bin/podman container run image'"], "podman runs the server"),
        (["--mcp", "true", "--mcp-url", "https://localhost:3000/mcp"], "must start with http://"),
        (["--mcp", "true", "--mcp-url", "localhost:3000/mcp"], "takes a whole URL"),
        (["--mcp", "true", "--mcp-url", "http://localhost:x/mcp"], "not a valid URL"),
        (["--mcp", "true", "--mcp-url", "http://localhost/mcp"], "needs a port from 1024 up"),
        (["--package", ".", "--mcp-url", URL], "--mcp-url needs --mcp or --mcp-config"),
    ],
)
def test_what_cannot_be_watched_is_refused_with_the_reason(flags, words, tmp_path, capsys):
    assert audit(tmp_path, *flags) == (2, None)
    error = capsys.readouterr().err
    assert words in error
    assert "key-in-the-path" not in error
