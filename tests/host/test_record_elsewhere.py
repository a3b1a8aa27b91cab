"""`ghconform record` on another API root, and beside other runs."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from conformance.app.record import output
from conformance.providers.traffic import redirect
from tests.host.test_record import JOB, OUTPUT, REPO, TOKEN, github, record, record_all, saved

__all__ = ["github"]

SERVER, SERVER_TOKEN = "https://ghe.example.com/api/v3", "token-of-the-server"
SETTINGS = '[tool.ghconform]\ncontract = ["fork.yaml"]\n'


@pytest.fixture
def machine(github, monkeypatch):
    """Sets GH_HOST and a settings file. Whatever the host, the loopback proxy answers."""

    def prepare(host, settings):
        monkeypatch.setenv("GH_HOST", host)
        monkeypatch.setenv("GH_ENTERPRISE_TOKEN", SERVER_TOKEN)
        Path("fork.yaml").write_text(f"version: 1\napi_root: {SERVER}\n")
        Path("pyproject.toml").write_text(settings)

    return prepare


@pytest.fixture
def emulator(github):
    class Answers(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append((self.path, self.headers["authorization"]))
            self.send_response(200)
            self.send_header("content-length", "2")
            self.end_headers()
            self.wfile.write(b"{}")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Answers) as server:
        server.seen, server.flag = [], f"--api-url=http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("host", "settings", "flags", "root", "token"),
    [
        ("github.com", "", [], "https://api.github.com", TOKEN),
        ("Acme.ghe.com", "", [], "https://api.acme.ghe.com", TOKEN),
        ("ghe.example.com", "", [], SERVER, SERVER_TOKEN),
        ("ghe.example.com", SETTINGS, [], SERVER, SERVER_TOKEN),
        ("other.example.com", "", [f"--api-url={SERVER}/"], SERVER, TOKEN),
        ("", "", ["--contract=fork.yaml"], SERVER, SERVER_TOKEN),
        ("", SETTINGS, [f"--api-url={SERVER}"], SERVER, SERVER_TOKEN),
        ("", SETTINGS, ["--api-url=https://api.github.com"], "https://api.github.com", TOKEN),
    ],
)
def test_each_root_gets_its_own_token(github, machine, host, settings, flags, root, token):
    machine(host, settings)
    assert record("get_repo", REPO, *flags) == 0
    (sent,) = github.requests
    assert (sent.url, sent.header("authorization")) == (f"{root}/repos/o/r", f"token {token}")
    assert saved()["get_repo"]["exchanges"][0]["request"]["path"] == "/repos/o/r"


@pytest.mark.parametrize(
    ("host", "settings", "flags", "message"),
    [
        ("", SETTINGS, [], "it comes from a settings file"),
        ("acme.ghe.com", "", ["--contract=fork.yaml"], "GH_HOST means https://api.acme.ghe.com"),
        ("ghe.example.com/api", "", [], "GH_HOST must be a host's name"),
        ("", "", ["--api-url=http://ghe.example.com/api/v3"], "loopback only"),
        ("", "", ["--api-url=https://me:secret@ghe.example.com"], "no user, password or query"),
        ("", "", ["--api-url=ghe.example.com"], "must look like"),
        ("", "", ["--api-url="], "must look like"),
        ("", "", ["--api-url=https://github.com"], "is https://api.github.com"),
    ],
)
def test_a_doubt_about_the_root_sends_nothing(github, machine, capsys, host, settings, flags, message):
    machine(host, settings)
    assert (record("get_repo", REPO, *flags), github.requests) == (2, [])
    assert message in (said := capsys.readouterr().err)
    assert "secret" not in said


def test_gh_host_alone_never_gets_the_token_of_github_com(github, monkeypatch, capsys):
    monkeypatch.setenv("GH_HOST", "ghe.example.com")
    assert (record("get_repo", REPO), github.requests) == (2, [])
    assert "set GH_ENTERPRISE_TOKEN" in capsys.readouterr().err


@pytest.mark.parametrize("place", ["https://api.github.com/user", "/login", "/api/v3x", "/api/v3/%2e%2e/a"])
def test_no_redirect_takes_the_token_from_the_root(github, place):
    github.script = [redirect(302, place)]
    assert (record("get_repo", REPO, f"--api-url={SERVER}"), len(github.requests)) == (2, 1)


def test_a_servers_own_logs_are_fetched_without_the_token(github):
    github.script = [redirect(302, "/_services/pipelines/7")]
    assert record("get_job_logs", JOB, f"--api-url={SERVER}") == 0
    assert [sent.header("authorization") for sent in github.requests] == [f"token {TOKEN}", ""]


def test_plain_http_goes_to_loopback_and_past_any_proxy(github, emulator):
    assert record("get_repo", REPO, emulator.flag) == 0
    assert (emulator.seen, github.requests) == ([("/repos/o/r", f"token {TOKEN}")], [])


def test_two_runs_on_one_file_save_every_case(emulator):
    runs = []
    for name in "ab":
        cases = [{"id": f"{name}{number}", "tool": "get_repo", "params": REPO} for number in range(100)]
        Path(f"{name}.json").write_text(json.dumps({"version": 1, "cases": cases}))
        words = "record", f"--calls={name}.json", f"-o{OUTPUT}", emulator.flag
        runs.append(
            subprocess.Popen([sys.executable, "-m", "conformance", *words], stdout=subprocess.DEVNULL)
        )
    assert [run.wait() for run in runs] == [0, 0]
    assert (len(saved()), os.listdir(OUTPUT.parent)) == (200, [OUTPUT.name])  # noqa: PTH208


def test_a_case_that_another_run_saved_meanwhile_is_not_replaced(github, monkeypatch, capsys):
    def add(self, case, add=output.RecordingFile.add):
        OUTPUT.parent.mkdir()
        OUTPUT.write_text(json.dumps({"version": 1, "cases": [theirs]}))
        add(self, case)

    theirs = {"id": "get_repo", "tool": "get_repo", "params": REPO, "note": "theirs"}
    monkeypatch.setattr(output.RecordingFile, "add", add)
    assert (record("get_repo", REPO), saved()) == (2, {"get_repo": theirs})
    assert "called but not saved" in capsys.readouterr().err


def test_reads_may_wait_for_a_save_and_a_write_never_does(github, monkeypatch):
    def add(self, case, add=output.RecordingFile.add):
        on_disk.append(len(saved()) if OUTPUT.exists() else 0)
        add(self, case)

    on_disk = []
    monkeypatch.setattr(output, "WORK_PER_SAVE", 1e12)
    monkeypatch.setattr(output.RecordingFile, "add", add)
    read, write = ("get_repo", REPO), ("create_issue", REPO | {"title": "a"})
    assert record_all(dict(zip("abcde", [read, read, write, read, read], strict=True)), "--allow=*") == 0
    assert (on_disk, len(saved())) == ([0, 1, 1, 3, 3], 5)


def test_the_files_mode_and_line_ends_stay(github):
    OUTPUT.parent.mkdir()
    OUTPUT.write_bytes(b'{\r\n"version": 1, "cases": []}')
    OUTPUT.chmod(0o600)
    assert record("get_repo", REPO) == 0
    now = OUTPUT.read_bytes()
    assert (now.count(b"\n"), OUTPUT.stat().st_mode & 0o777) == (now.count(b"\r\n"), 0o600)
