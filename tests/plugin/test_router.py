"""The fixture `ghconform_github`."""

import asyncio
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from msgspec import UNSET

from conformance.contract import built_in, load
from conformance.contract.stock import stock_case
from conformance.pytest_plugin.router import GitHubRouter
from conformance.suites.recordings.pins import pins
from tests.recordings.cache import require_cached

ROOT = Path(__file__).parents[2]
API = "https://api.github.com"
REPO = f"{API}/repos/o/r"
THREAD = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved id } } }"
SWALLOWING = """
def test_swallowed(ghconform_github):
    try:
        httpx.get("https://api.github.com/repos/o/r/tagz")
    except BaseException:
        pass
"""


def client_of(router):
    """It reaches the router alone, whatever the URL."""
    return httpx.Client(transport=httpx.MockTransport(router.handler))


@pytest.fixture
def router():
    return GitHubRouter(built_in())


def test_every_request_that_a_contract_predicts_gets_a_usual_reply():
    contract = load([ROOT / "examples/contracts/more_tools/contract.yaml"])
    client = client_of(GitHubRouter(contract))
    for tool in contract.tools.values():
        for params in (tool.smallest, tool.maximal, *map(tool.params_for, tool.requests)):
            for exchange in stock_case("id", tool, params, full_replies=True).exchanges:
                sent = exchange.request
                body = None if sent.body is UNSET else sent.body
                reply = client.request(sent.method, API + sent.path, params=sent.query, json=body)
                assert reply.status_code == exchange.answer.status, tool.name


@pytest.mark.parametrize(
    ("method", "url", "body", "reason"),
    [
        ("GET", f"{REPO}/tagz", None, "No tool has"),
        ("DELETE", REPO, None, "No tool has"),
        ("GET", "http://127.0.0.1/repos/o/r", None, "No tool has"),
        ("GET", f"{API}/repos/o/a%2Fb", None, "For get_repo"),
        ("GET", f"{REPO}/issues?limit=5", None, "no query.limit"),
        ("GET", f"{REPO}/issues?state=merged", None, "enumeration"),
        ("GET", f"{REPO}/issues?state=open&state=all", None, "repeats"),
        ("GET", f"{REPO}/pulls?per_page=101", None, "`limit`"),
        ("GET", f"{REPO}/branches?protected=True", None, "query.protected cannot be"),
        ("GET", f"{API}/search/code", None, "query.q is missing"),
        ("GET", REPO, {}, "no body"),
        ("POST", f"{REPO}/issues", {"body": "b"}, "body.title is missing"),
        ("POST", f"{REPO}/issues", {"title": "t", "lables": []}, "no body.lables"),
        ("POST", f"{REPO}/issues", {"title": 7}, "wrong JSON type"),
        ("POST", f"{REPO}/issues", ["t"], "body must be"),
        ("POST", f"{REPO}/git/refs", {"ref": "refs/heads/a"}, "body.sha is missing"),
        ("PUT", f"{REPO}/contents/a", {"message": "m", "content": "not base64"}, "body.content cannot be"),
        (
            "POST",
            f"{API}/graphql",
            {"query": THREAD.replace(" id ", " "), "variables": {"id": "a"}},
            "id is missing",
        ),
        ("POST", f"{API}/graphql", {"query": "{"}, "Syntax Error"),
    ],
)
def test_a_request_that_the_contract_does_not_allow_fails_the_test(router, method, url, body, reason):
    with pytest.raises(pytest.fail.Exception, match=reason):
        client_of(router).request(method, url, json=body)
    assert len(router.refusals) == 1


def test_a_graphql_operation_may_be_spelt_in_another_way(router):
    reply = client_of(router).post(f"{API}/graphql", json={"query": THREAD, "variables": {"id": "a"}})
    assert reply.json()["data"]["resolveReviewThread"]["thread"]["isResolved"]


def test_a_played_reply_goes_to_its_step_and_through_an_alias(router):
    router.play("create_branch", "error_404", step="look-up")
    router.play("comment_issue", "error_429")
    client = client_of(router)
    assert client.get(f"{REPO}/git/ref/heads/main").status_code == 404
    assert client.post(f"{REPO}/git/refs", json={"ref": "refs/heads/a", "sha": "1"}).status_code == 201
    assert client.post(f"{REPO}/issues/1/comments", json={"body": "b"}).status_code == 429


@pytest.mark.parametrize("words", [("get_rpeo", "error_404"), ("get_repo", "error_999")])
def test_an_unknown_name_is_refused_with_the_known_ones(router, words):
    with pytest.raises(ValueError, match=r"get_repo|error_404"):
        router.play(*words)


def test_a_tests_own_route_comes_first_for_async_code_too(router):
    async def statuses():
        async with httpx.AsyncClient(transport=httpx.MockTransport(router.async_handler)) as client:
            return [(await client.get(url)).status_code for url in (REPO, f"{API}/user")]

    router.get(REPO).respond(503)
    assert asyncio.run(statuses()) == [503, 200]


@pytest.mark.recorded
def test_a_recording_is_played(router):
    require_cached([pins().recordings["octokit-fixtures"]])
    router.play("get_repo", "octokit-fixtures")
    assert client_of(router).get(REPO).json()["owner"]["login"] == "octokit-fixture-org"


@pytest.mark.slow
def test_the_example_in_the_docs_passes_and_a_swallowed_refusal_fails(tmp_path):
    section = (ROOT / "docs/pytest.md").read_text().partition("## `ghconform_github`")[2]
    (tmp_path / "test_mine.py").write_text(
        re.search("```python\n(.*?)```", section, re.DOTALL)[1] + SWALLOWING
    )
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTEST_ADDOPTS": "-q"}
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.stdout.splitlines()[-1].startswith("1 failed, 1 passed"), done.stdout
    assert "The contract does not allow GET https://api.github.com/repos/o/r/tagz" in done.stdout
