"""`ghconform record`, against the loopback proxy playing GitHub."""

import json
import os
import socket
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from conformance.app.record import github as client
from conformance.app.record import output
from conformance.cli import main
from conformance.contract.fixtures import fixture
from conformance.providers.proxy import Proxy
from conformance.providers.traffic import DROP, WireResponse, redirect
from conformance.suites.safety.urls import BLOB_HOST, BLOB_URL
from conformance.targets.mcp.environment import runtime_variables, with_proxy
from tests.built_in import load_cases

TOKEN = "0123456789abcdefFEDCBA9876543210aaaabbbb"
REPO = {"owner": "o", "repo": "r"}
ISSUE = REPO | {"title": "é"}
JOB = REPO | {"job_id": 7}
OUTPUT = Path("cases/real.json")


@pytest.fixture
def github(monkeypatch, tmp_path):
    """Answers from `script` in order, and then with an empty object."""

    def respond(sent):
        proxy.requests.append(sent)
        return proxy.script.pop(0) if proxy.script else WireResponse(body=b"{}")

    def only_loopback(host, *rest, resolve=socket.getaddrinfo):
        assert host == "127.0.0.1"
        return resolve(host, *rest)

    with closing(Proxy(respond)) as proxy:
        proxy.script, proxy.requests = [], []
        environment = with_proxy(runtime_variables(), proxy, confined=False) | {"GH_TOKEN": TOKEN}
        for name in os.environ.keys() - environment.keys():
            monkeypatch.delenv(name)
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
        monkeypatch.chdir(tmp_path)
        yield proxy


def record(tool, params, *flags):
    text = params if isinstance(params, str) else json.dumps(params)
    return main(["record", tool, text, "-o", str(OUTPUT), *flags])


def record_all(calls, *flags):
    entries = [{"id": id, "tool": tool, "params": params} for id, (tool, params) in calls.items()]
    Path("calls.yaml").write_text(json.dumps({"version": 1, "cases": entries}))
    return main(["record", "--calls", "calls.yaml", "-o", str(OUTPUT), *flags])


def saved():
    return {case["id"]: case for case in json.loads(OUTPUT.read_bytes())["cases"]}


def served(name):
    return WireResponse(fixture(name).status, fixture(name).body)


def test_a_call_is_saved_with_its_request_provenance_and_date(github, capsys):
    github.script = [
        WireResponse(body=b'{"name":"a"}', headers={"set-cookie": "s=1", "x-oauth-scopes": "repo"})
    ]
    before = datetime.now(UTC)
    assert record("github.get_file_content", REPO | {"path": "a b/é~", "ref": "x/y&z"}) == 0
    (sent,) = github.requests
    assert sent.url == "https://api.github.com/repos/o/r/contents/a%20b/%C3%A9%7E?ref=x%2Fy%26z"
    assert sent.header("authorization") == f"token {TOKEN}"
    assert sent.header("x-github-api-version") == "2026-03-10"
    (exchange,) = saved()["get_file_content"]["exchanges"]
    assert exchange["request"]["query"] == {"ref": "x/y&z"}
    days = {f"api.github.com on {moment:%Y-%m-%d}" for moment in (before, datetime.now(UTC))}
    assert exchange["reply"].pop("source") in days
    assert exchange["reply"] == {
        "status": 200,
        "provenance": "recorded",
        "headers": {"content-type": "application/json; charset=utf-8"},
        "json": {"name": "a"},
    }
    assert capsys.readouterr().out == f"Recorded get_file_content in {OUTPUT}: success\n"


def test_recordings_replay_through_cases_with_the_contracts_expectations(github):
    calls = {
        "pulls": ("list_pull_requests", REPO),
        "issues": ("list_issues", REPO | {"limit": 1}),
        "branch": ("create_branch", REPO | {"branch": "b", "from_ref": "main"}),
        "thread": ("resolve_review_thread", {"thread_id": "T"}),
        "log": ("get_job_logs", JOB),
        "missing": ("get_repo", REPO),
        "bytes": ("get_repo", REPO),
    }
    github.script = [
        WireResponse(body=b'[{"number": 1, "body": "dropped"}]', delivery="gzip"),
        *(WireResponse(body=page) for page in (b'[{"pull_request":{}}]', b'[{"number":2}]')),
        *map(served, ["get_ref", "create_branch", "resolve_review_thread"]),
        redirect(302, BLOB_URL),
        *map(served, ["get_job_logs", "error_404"]),
        WireResponse(body=b"\xff"),
    ]
    assert record_all(calls, "--allow", "create_*", "--allow", "resolve_review_thread") == 0
    outputs = [case.outcome.output for case in load_cases(OUTPUT)[:2]]
    assert outputs == ['[{"number":1}]', '[{"number":2}]']
    assert main(["certify", "--no-config", "--cases", "cases", "--only", "custom/*", "--json", "r.json"]) == 0
    report = json.loads(Path("r.json").read_bytes())
    assert [result["status"] for result in report["results"]] == ["passed"] * len(calls)
    assert report["replies"] == {"recorded": 9}


def test_no_token_cookie_or_signature_is_saved_or_sent_on(github):
    github.script = [
        WireResponse(302, headers={"location": BLOB_URL, "set-cookie": "session=1; Domain=.windows.net"}),
        WireResponse(body=f"{TOKEN} {BLOB_URL}".encode(), headers={"link": f"<{BLOB_URL}>", "x-echo": TOKEN}),
    ]
    assert record("get_job_logs", JOB) == 0
    assert (github.requests[1].url, github.requests[1].header("authorization")) == (BLOB_URL, "")
    unsigned = BLOB_URL.partition("?")[0]
    reply = saved()["get_job_logs"]["exchanges"][0]["reply"]
    assert reply["text"] == f"[REDACTED] {unsigned}"
    assert reply["source"].endswith(f", redirected to {unsigned}")
    assert not [secret for secret in (TOKEN, "sig=", "session") if secret in OUTPUT.read_text()]


def test_a_rename_keeps_the_method_body_and_token_and_takes_no_cookie(github):
    github.script = [WireResponse(307, headers={"location": "/repositories/1/issues", "set-cookie": "s=1"})]
    assert record("create_issue", ISSUE, "--allow", "*") == 0
    first, second = github.requests
    assert (second.method, second.target) == ("POST", "/repositories/1/issues")
    assert (second.headers, json.loads(second.body)) == (first.headers, {"title": "é"})


def test_a_write_never_turns_into_a_read(github, capsys):
    github.script = [redirect(301, "/repositories/1/issues")]
    assert record("create_issue", ISSUE, "--allow", "*") == 0
    assert len(github.requests) == 1
    assert "failure github_api_error_status_301" in capsys.readouterr().out


@pytest.mark.parametrize("flags", [[], ["--allow", "create_issue_*"]])
def test_one_write_without_a_grant_stops_every_call(github, capsys, flags):
    assert record_all({"read": ("get_repo", REPO), "write": ("create_issue", ISSUE)}, *flags) == 2
    assert "add --allow create_issue" in capsys.readouterr().err
    assert not github.requests
    assert not OUTPUT.exists()


@pytest.mark.parametrize(
    ("tool", "script", "words"),
    [
        ("get_repo", [redirect(302, BLOB_URL)], "may not follow"),
        ("get_job_logs", [redirect(302, "https://storage.invalid/?sig=1")], "may not follow"),
        ("get_job_logs", [redirect(302, f"https://a.{BLOB_HOST}/")], "may not follow"),
        ("get_job_logs", [redirect(302, f"https://u@{BLOB_HOST}/")], "may not follow"),
        ("get_job_logs", [redirect(302, f"https://{BLOB_HOST}/{TOKEN}")], "may not follow"),
        ("get_repo", [redirect(302, "http://api.github.com/")], "may not follow"),
        ("get_repo", [redirect(302, "https://api.github.com:8443/")], "may not follow"),
        ("get_repo", [redirect(302, f"https://api.github.com:{TOKEN}/")], "not recorded"),
        ("get_repo", [redirect(301, "/loop")] * 4, "more than 3 redirects"),
        ("get_repo", [WireResponse(body=b"x" * 2000, delivery="gzip")], "over the limit"),
        ("get_repo", [WireResponse(body=b"[1, 2]", delivery="cut")], "not recorded"),
        ("create_issue", [DROP], "may have carried out the write"),
    ],
)
def test_a_call_without_a_whole_permitted_reply_is_not_saved(
    github, capsys, monkeypatch, tool, script, words
):
    monkeypatch.setattr(client, "MAX_BODY_BYTES", 1000)
    github.script = list(script)
    assert record(tool, {"get_job_logs": JOB, "create_issue": ISSUE}.get(tool, REPO), "--allow", "*") == 2
    message = capsys.readouterr().err
    assert words in message
    assert TOKEN not in message
    assert "sig=" not in message
    assert len(github.requests) == len(script)
    assert not OUTPUT.exists()


@pytest.mark.parametrize(
    ("delivery", "limit", "words"),
    [("stall", "READ_TIMEOUT_SECONDS", "Timeout"), ("drip", "BODY_TIMEOUT_SECONDS", "not whole")],
)
def test_a_slow_reply_is_given_up(github, capsys, monkeypatch, delivery, limit, words):
    monkeypatch.setattr(client, limit, 0.2)
    github.script = [WireResponse(body=b"{}", delivery=delivery, seconds=60)]
    assert record("get_repo", REPO) == 2
    assert words in capsys.readouterr().err


@pytest.mark.parametrize(
    ("tool", "params", "words"),
    [
        ("get_rep", REPO, "did you mean get_repo"),
        ("get_repo", "{owner: o}", "one JSON object"),
        ("get_repo", "[]", "one JSON object"),
        ("get_repo", {"owner": "o"}, "repo (required)"),
        ("remove_issue_label", REPO | {"issue_number": 1, "name": "."}, "VAL-04"),
        ("merge_pull_request", REPO | {"pr_number": 1, "merge_method": ["squash"]}, "another type"),
        ("handle_webhook", {"webhook": {"headers": {"X-GitHub-Event": "a"}, "body_json": {}}}, "no request"),
        ("create_issue", REPO | {"title": TOKEN}, "hold a token"),
        ("create_issue", REPO | {"title": BLOB_URL}, "signed URL"),
    ],
)
def test_a_mistake_in_a_call_is_named_before_any_request(github, capsys, tool, params, words):
    assert record(tool, params, "--allow", "*") == 2
    assert words in capsys.readouterr().err
    assert not github.requests


@pytest.mark.parametrize(
    ("variable", "value"),
    [("GH_TOKEN", ""), ("GH_TOKEN", f"Bearer {TOKEN}"), ("SSL_CERT_FILE", "no-such.pem")],
)
def test_a_bad_variable_is_named(github, capsys, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    assert record("get_repo", REPO) == 2
    message = capsys.readouterr().err
    assert variable in message
    assert TOKEN not in message


def test_an_id_that_cannot_be_saved_is_refused_before_any_request(github, capsys):
    assert record("get_repo", REPO, "--id", "\udcff") == 2
    assert "not printable" in capsys.readouterr().err
    assert not github.requests


@pytest.mark.parametrize("name", ["cases.yaml", "folder.json", "other.json"])
def test_an_unusable_output_is_refused_before_any_request(github, capsys, name):
    Path("folder.json").mkdir()
    Path("other.json").write_text('{"mine": 1}')
    assert main(["record", "get_repo", json.dumps(REPO), "-o", name]) == 2
    assert name in capsys.readouterr().err
    assert not github.requests
    assert Path("other.json").read_text() == '{"mine": 1}'


def test_other_cases_stay_and_one_is_replaced_only_when_told(github):
    own = {"id": "own", "tool": "get_repo", "params": REPO, "note": "mine"}
    OUTPUT.parent.mkdir()
    OUTPUT.write_text(json.dumps({"version": 1, "cases": [own]}), encoding="utf-8-sig")
    assert record("get_repo", REPO) == 0
    assert record("get_repo", REPO, "--id", "own") == 2
    assert (saved()["own"], len(github.requests)) == (own, 1)
    assert main(["record", "--calls", str(OUTPUT), "-o", str(OUTPUT), "--replace"]) == 0
    assert list(saved()) == ["own", "get_repo"]
    assert (saved()["own"]["note"], saved()["own"]["exchanges"][0]["reply"]["json"]) == ("mine", {})


def test_an_expired_token_does_not_replace_a_good_recording(github):
    github.script = [served("get_repo"), *[served("error_401")] * 3]
    assert record("get_repo", REPO) == 0
    before = OUTPUT.read_bytes()
    assert record("get_repo", REPO, "--replace") == 2
    assert OUTPUT.read_bytes() == before
    assert [record("get_repo", REPO, "--id", "refused", "--replace") for _ in range(2)] == [0, 0]


def test_calls_before_a_failure_stay_saved(github):
    github.script = [served("create_issue"), DROP]
    assert record_all({"write": ("create_issue", ISSUE), "read": ("get_repo", REPO)}, "--allow", "*") == 2
    assert list(saved()) == ["write"]


def test_an_interrupted_write_leaves_the_file_as_it_was(github, monkeypatch):
    def half_written(path, content, write=Path.write_bytes):
        write(path, content[:10])
        raise KeyboardInterrupt

    assert record("get_repo", REPO) == 0
    before = OUTPUT.read_bytes()
    monkeypatch.setattr(Path, "write_bytes", half_written)
    assert record("get_repo", REPO, "--id", "second") == 130
    assert (OUTPUT.read_bytes(), list(OUTPUT.parent.iterdir())) == (before, [OUTPUT])


def test_a_file_never_grows_past_what_can_be_replayed(github, monkeypatch):
    assert record("get_repo", REPO) == 0
    monkeypatch.setattr(output, "MAX_DOCUMENT_BYTES", OUTPUT.stat().st_size + 10)
    assert record("get_repo", REPO, "--id", "second") == 2
    assert list(saved()) == ["get_repo"]
