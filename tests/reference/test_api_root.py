"""Another API root: where requests go, and which token goes with them."""

import json

import pytest

from reference_impl.host import Host, SetupError
from tests.reference.calls import EXAMPLES, REPO, failure_of
from tests.reference.loopback import BLOB_HOST, SERVER_HOST, TOKEN, reply

SERVER = f"https://{SERVER_HOST}/api/v3"
SERVER_TOKEN = "ghp_Server9876543210zyxwvutsrqponmlkjih"
LOGS = EXAMPLES["get_job_logs"]


def trace(github):
    return [(seen.host + seen.target, seen.headers.get("authorization")) for seen in github.seen]


@pytest.mark.parametrize(
    ("api_url", "rest", "graphql"),
    [
        ("https://api.github.com/", "api.github.com", "api.github.com/graphql"),
        ("https://api.acme.ghe.com", "api.acme.ghe.com", "api.acme.ghe.com/graphql"),
        (SERVER, f"{SERVER_HOST}/api/v3", f"{SERVER_HOST}/api/graphql"),
        (" HTTPS://GHE.example.com:443/api/v3/\r\n", f"{SERVER_HOST}/api/v3", f"{SERVER_HOST}/api/graphql"),
        (f"https://{SERVER_HOST}:8443/gh", f"{SERVER_HOST}:8443/gh", f"{SERVER_HOST}:8443/gh/graphql"),
    ],
)
def test_requests_go_to_the_root(github, api_url, rest, graphql):
    with Host(api_url=api_url, allow="*") as host:
        host.call("get_repo", REPO)
        host.call("resolve_review_thread", EXAMPLES["resolve_review_thread"])
        host.validate_token()
        assert host.preview("get_repo", REPO)["url"] == f"https://{rest}/repos/octo/demo"
    assert trace(github) == [
        (f"{rest}/repos/octo/demo", f"token {TOKEN}"),
        (graphql, f"token {TOKEN}"),
        (f"{rest}/user", f"Bearer {TOKEN}"),
    ]


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_plain_http_reaches_loopback_and_never_a_proxy(github, monkeypatch, name):
    monkeypatch.setenv("all_proxy", github.environment["https_proxy"])
    with Host(api_url=f"http://{name}:{github.server_port}") as host:
        host.call("get_repo", REPO)
    # A proxy would have been given the whole URL as the target.
    assert trace(github) == [(f"{name}:{github.server_port}/repos/octo/demo", f"token {TOKEN}")]


@pytest.mark.parametrize(
    ("api_url", "cause"),
    [
        *[
            (f"http://{name}", "loopback only")
            for name in (SERVER_HOST, "localhost.example.com", "127.0.0.1.example.com", "192.0.2.1")
        ],
        *[
            (url, "must look like")
            for url in (
                *("", SERVER_HOST, "localhost:4000", f"ftp://{SERVER_HOST}", f"https://{SERVER_HOST}:70000"),
                *(f"https://me:hunter2@{SERVER_HOST}", f"{SERVER}?token=hunter2", f"{SERVER}#a"),
                *(f"{SERVER}/..", f"{SERVER}/a b", "https://999.1.1.1", "https://xn--a.example.com"),
            )
        ],
        ("https://github.com", "is https://api.github.com"),
        ("https://acme.ghe.com/api/v3", "is https://api.acme.ghe.com"),
    ],
)
def test_a_bad_root_is_refused_with_its_cause(api_url, cause):
    with pytest.raises(SetupError, match=cause) as caught:
        Host(api_url=api_url)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("gh_host", "api_url", "root", "variable"),
    [
        ("", None, "https://api.github.com", "GH_TOKEN"),
        ("GitHub.com", None, "https://api.github.com", "GH_TOKEN"),
        ("acme.ghe.com", None, "https://api.acme.ghe.com", "GH_TOKEN"),
        ("api.acme.ghe.com", None, "https://api.acme.ghe.com", "GH_TOKEN"),
        (SERVER_HOST, None, SERVER, "GH_ENTERPRISE_TOKEN"),
        (f"https://{SERVER_HOST}/\r", None, SERVER, "GH_ENTERPRISE_TOKEN"),
        ("notgithub.com:8443", None, "https://notgithub.com:8443/api/v3", "GH_ENTERPRISE_TOKEN"),
        ("", SERVER, SERVER, "GH_ENTERPRISE_TOKEN"),
        (SERVER_HOST, SERVER, SERVER, "GH_ENTERPRISE_TOKEN"),
        ("other.example.com", SERVER, SERVER, "GH_TOKEN"),
        (SERVER_HOST, "https://api.github.com", "https://api.github.com", "GH_TOKEN"),
        ("", "https://api.acme.ghe.com", "https://api.acme.ghe.com", "GH_TOKEN"),
        ("", "http://[::1]:4000", "http://[::1]:4000", "GH_TOKEN"),
    ],
)
def test_the_root_picks_the_token(monkeypatch, gh_host, api_url, root, variable):
    monkeypatch.setenv("GH_HOST", gh_host)
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", SERVER_TOKEN)
    with Host(api_url=api_url) as host:
        assert (host.api_url, host.token_variable) == (root, variable)


def test_gh_token_never_follows_gh_host_to_a_server(ghtools, github, monkeypatch):
    monkeypatch.setenv("GH_HOST", SERVER_HOST)
    status, _, error = ghtools("auth")
    assert (status, github.tunnels) == (1, [])
    assert "Set GH_ENTERPRISE_TOKEN" in error
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", SERVER_TOKEN)
    assert ghtools("auth")[1] == f"The token is valid at {SERVER}.\n"
    assert trace(github) == [(f"{SERVER_HOST}/api/v3/user", f"Bearer {SERVER_TOKEN}")]


def test_a_passed_token_is_not_sent_on_a_guess(github, monkeypatch):
    monkeypatch.setenv("GH_HOST", "acme.ghe.com")
    with pytest.raises(SetupError, match="Pass api_url"):
        Host(SERVER_TOKEN)
    with Host(SERVER_TOKEN, api_url=SERVER) as host:
        host.call("get_repo", REPO)
    assert trace(github) == [(f"{SERVER_HOST}/api/v3/repos/octo/demo", f"token {SERVER_TOKEN}")]


@pytest.mark.parametrize(
    "gh_host", [f"http://{SERVER_HOST}", f"{SERVER_HOST}/api/v3", "me@github.com", "a b"]
)
def test_a_bad_gh_host_is_refused(ghtools, github, monkeypatch, gh_host):
    monkeypatch.setenv("GH_HOST", gh_host)
    status, _, error = ghtools("auth")
    assert (status, github.tunnels) == (2, [])
    assert "GH_HOST must be" in error


def test_the_command_takes_the_root(ghtools, github):
    arguments = ("call", "get_repo", json.dumps(REPO), "--api-url", SERVER)
    assert json.loads(ghtools(*arguments, "--dry-run")[1])["url"] == f"{SERVER}/repos/octo/demo"
    assert ghtools(*arguments)[0] == 0
    assert trace(github) == [(f"{SERVER_HOST}/api/v3/repos/octo/demo", f"token {TOKEN}")]


@pytest.mark.parametrize(
    ("location", "authorization"),
    [
        (f"{SERVER_HOST}/api/v3/repositories/1", f"token {TOKEN}"),
        (f"{SERVER_HOST}/_services/pipelines/log?sig=1", None),
        (f"{SERVER_HOST}/api/v3.1/log", None),
        (f"{SERVER_HOST}/api/v3/%2E./log", None),
        (f"pipelines.{SERVER_HOST}/log", None),
        (f"{BLOB_HOST}/log", None),
    ],
)
def test_a_log_is_followed_out_of_the_root_without_the_token(github, location, authorization):
    github.replies = [reply(status=302, Location=f"https://{location}"), reply(b"done")]
    with Host(api_url=SERVER) as host:
        assert host.call("get_job_logs", LOGS) == "done"
    assert trace(github)[1] == (location, authorization)


@pytest.mark.parametrize(
    ("tool", "location"),
    [
        ("get_repo", "/login"),
        ("get_repo", f"{SERVER}/../../login"),
        ("get_repo", f"https://pipelines.{SERVER_HOST}/log"),
        ("get_job_logs", "https://api.github.com/user"),
        ("get_job_logs", f"https://pages.{SERVER_HOST}/log"),
        ("get_job_logs", f"http://{SERVER_HOST}/api/v3/user"),
        ("get_job_logs", f"https://{SERVER_HOST}:8443/api/v3/user"),
        ("get_job_logs", f"/log?token={TOKEN}"),
    ],
)
def test_any_other_way_out_of_the_root_is_denied(github, tool, location):
    github.replies = [reply(status=302, Location=location)]
    with Host(api_url=SERVER) as host:
        assert failure_of(host.call, tool, EXAMPLES[tool]).code == "github_api_redirect_denied"
    assert len(github.seen) == 1
