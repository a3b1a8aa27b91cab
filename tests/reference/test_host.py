"""The host's decisions, with respx as the provider."""

import base64
import json
import urllib.parse

import httpx
import pytest

from reference_impl.host import Host, SetupError, ToolError
from tests.reference.calls import EXAMPLES, ISSUE, PULL, REPO, failure_of
from tests.reference.loopback import BLOB_HOST, TOKEN

COMMENT = EXAMPLES["create_issue_comment"]
MOVED = "https://api.github.com/repositories/1"


@pytest.fixture(autouse=True)
def provider(respx_mock):
    return respx_mock.route().respond(json={})


def redirect(location, status=302):
    return httpx.Response(status, headers={"location": location})


def sent(provider):
    return [call.request for call in provider.calls]


@pytest.mark.parametrize(
    ("tool", "params", "message"),
    [
        ("get_repo", {"owner": "o"}, "params: 'repo' is a required property"),
        ("get_repo", [], 'params: must be of type "object"'),
        ("get_repo", REPO | {"repo": "a b"}, 'repo: " " is not allowed at character 2'),
        ("get_issue", ISSUE | {"issue_number": 0}, "issue_number: must be at least 1"),
        ("get_issue", ISSUE | {"issue_number": "\u0667"}, 'issue_number: must be of type "integer"'),
        ("get_issue", ISSUE | {"issue_number": float("nan")}, "params: not JSON"),
        ("get_issue", ISSUE | {"number": 7}, "'number' was unexpected"),
        ("get_pull_request", PULL | {"number": None}, "'number' was unexpected"),
        (
            "add_issue_labels",
            ISSUE | {"labels": ["a", "b" * 101]},
            "labels[1]: must have a length of at most 100",
        ),
        ("get_issue", ISSUE | {"issue_number": 7.0}, "issue_number: holds"),
        ("get_issue", ISSUE | {"issue_number": 2**32}, "issue_number: holds"),
        ("add_issue_labels", ISSUE | {"labels": ["\ud800"]}, "labels: holds a lone surrogate"),
        ("search_issues", {"repo": "demo"}, r"repo: must match ^[^/\s]{1,100}/"),
        ("search_issues", {"state": "open"}, "params: needs one of: query, repository"),
        ("create_pull_request", REPO | {"head": "a", "base": "b"}, "'title' is a required property"),
        ("update_issue", ISSUE | {"title": None}, "params: needs one of: title, body"),
        ("update_pull_request", PULL, "params: needs one of: title, body"),
    ],
)
def test_a_schema_violation_names_the_field_and_sends_nothing(host, provider, tool, params, message):
    error = failure_of(host.call, tool, params)
    assert (error.kind, error.code, provider.called) == ("input", "invalid_parameters", False)
    assert message in error.message


def test_params_are_tidied_by_their_declared_type(host, provider):
    comments = [{"path": "5", "body": "true", "position": "5", "line": None}]
    host.call(
        "create_pr_review", REPO | {"number": "8", "body": "1", "event": "COMMENT", "comments": comments}
    )
    host.call("github.update_issue", ISSUE | {"title": None, "body": None})
    host.call("list_branches", REPO | {"protected": "false"})
    review, update, listing = sent(provider)
    assert review.url.path.endswith("/pulls/8/reviews")
    assert json.loads(review.content)["comments"] == [{"path": "5", "body": "true", "position": 5}]
    assert json.loads(update.content) == {"body": None}
    assert listing.url.params["protected"] == "false"


@pytest.mark.parametrize("origin", ["product", "automation", "unheard-of"])
def test_only_the_loop_may_call(host, provider, origin):
    error = failure_of(host.call, "get_repo", REPO, origin=origin)
    assert (error.kind, error.code, provider.called) == ("client", "origin_forbidden", False)


@pytest.mark.parametrize("tool", ["comment_issue", "search_code", "handle_webhook"])
def test_an_ask_tool_needs_its_own_grant(provider, tool):
    with Host(allow=["create_*"]) as host:
        error = failure_of(host.call, tool, EXAMPLES[tool])
        assert (error.kind, error.code, provider.called) == ("client", "approval_required", False)
        assert host.call("create_issue_comment", COMMENT) == {}


def test_the_approver_sees_the_checked_params_and_decides_each_call(provider):
    asked = []

    def approve(tool, params):
        asked.append((tool, params))
        return len(asked) == 1

    with Host(approve=approve) as host:
        host.call("get_repo", REPO)
        host.call("comment_issue", COMMENT | {"issue_number": "7"})
        assert failure_of(host.call, "comment_issue", COMMENT).code == "approval_required"
    assert (asked, provider.call_count) == ([("comment_issue", COMMENT)] * 2, 2)


def test_a_grant_that_matches_nothing_is_a_mistake():
    with pytest.raises(SetupError, match="matches no tool"):
        Host(allow=["creat_issue"])


def test_a_pasted_token_is_trimmed_and_validated_as_a_bearer(provider):
    with Host(f" {TOKEN}\r\n") as host:
        host.call("get_repo", REPO)
        host.validate_token()
        provider.respond(204)
        assert failure_of(host.validate_token).kind == "auth-required"
    assert [request.headers["authorization"] for request in sent(provider)[:2]] == [
        f"token {TOKEN}",
        f"Bearer {TOKEN}",
    ]


@pytest.mark.parametrize("pasted", [f"{TOKEN}\nX-Evil: 1", f"Bearer {TOKEN}", f"\ufeff{TOKEN}"])
def test_a_malformed_token_is_refused_without_being_shown(pasted):
    with pytest.raises(SetupError, match="one word") as caught:
        Host(pasted)
    assert TOKEN not in str(caught.value)


def test_without_a_token_only_local_tools_run(provider):
    with Host("\n", allow="*") as host:
        assert failure_of(host.call, "get_repo", REPO).kind == "auth-required"
        assert host.call("handle_webhook", EXAMPLES["handle_webhook"])["accepted"]
    assert not provider.called


def test_the_token_is_refused_as_a_parameter(host, provider):
    error = failure_of(host.call, "comment_issue", COMMENT | {"body": f"use {TOKEN}"})
    assert (error.code, provider.called) == ("token_in_parameters", False)


ODD_TOKEN = 'ghp_a+b/c="d\\e???>>>0123456789abcdef'


@pytest.mark.parametrize(
    "echo",
    [
        json.dumps(ODD_TOKEN)[1:-1],
        json.dumps(ODD_TOKEN)[1:-1].replace("/", "\\/"),
        "".join(f"\\u{ord(character):04X}" for character in ODD_TOKEN),
        "".join(f"%{ord(character):02x}" for character in ODD_TOKEN),
        urllib.parse.quote(ODD_TOKEN, safe=""),
        *[base64.b64encode(f"{'x' * offset}{ODD_TOKEN}".encode()).decode() for offset in range(3)],
        base64.urlsafe_b64encode(ODD_TOKEN.encode()).decode(),
        json.dumps(base64.encodebytes(f"{'x' * 40}{ODD_TOKEN}".encode()).decode())[1:-1].replace("eHh4", ""),
    ],
)
def test_an_echoed_token_is_scrubbed_in_every_spelling(provider, echo):
    with Host(ODD_TOKEN) as host:
        for status in (200, 401):
            provider.respond(status, text=f'{{"message": "<{echo}>"}}')
            try:
                message = host.call("get_repo", REPO)["message"]
            except ToolError as error:
                message = error.message
            before, redacted, after = message.partition("[REDACTED]")
            assert redacted
            assert len(before + after) <= 9  # The brackets, and base64 that other bytes have a share in.


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_read_follows_a_rename_with_its_token(host, provider, status):
    provider.side_effect = [redirect("/repositories/1?a=%2F", status), httpx.Response(200, json={"id": 1})]
    assert host.call("get_repo", REPO) == {"id": 1}
    first, second = sent(provider)
    assert (str(second.url), second.headers) == (f"{MOVED}?a=%2F", first.headers)


@pytest.mark.parametrize("status", [307, 308])
def test_a_write_follows_a_rename_with_its_method_and_body(host, provider, status):
    provider.side_effect = [redirect(MOVED, status), httpx.Response(201, json={})]
    host.call("comment_issue", COMMENT)
    first, second = sent(provider)
    assert (second.method, second.content, str(second.url)) == ("POST", first.content, MOVED)


@pytest.mark.parametrize("status", [301, 302, 303, 500, 503])
def test_a_write_is_never_repeated_or_turned_into_a_read(host, provider, status):
    provider.side_effect = [redirect(MOVED, status)]
    assert failure_of(host.call, "comment_issue", COMMENT).code == f"github_api_error_status_{status}"
    assert provider.call_count == 1


def test_three_hops_are_followed_and_a_fourth_is_not(host, provider):
    provider.side_effect = [*[redirect(MOVED)] * 3, httpx.Response(200, json={}), *[redirect(MOVED)] * 4]
    assert host.call("get_repo", REPO) == {}
    assert failure_of(host.call, "get_repo", REPO).code == "github_api_redirect_denied"
    assert provider.call_count == 8


@pytest.mark.parametrize(
    ("tool", "location"),
    [
        ("get_repo", f"https://{BLOB_HOST}/log"),
        *[
            ("get_job_logs", location)
            for location in (
                f"http://{BLOB_HOST}/log",
                "http://api.github.com/user",
                "https://blob.core.windows.net/log",
                "https://.blob.core.windows.net/log",
                "https://a.b.blob.core.windows.net/log",
                "https://ablob.core.windows.net/log",
                f"https://{BLOB_HOST}.example.test/log",
                f"https://{BLOB_HOST}:8443/log",
                f"https://user@{BLOB_HOST}/log",
                f"https://@{BLOB_HOST}/log",
                f"https://{BLOB_HOST}\\@example.test/log",
                f"https://example.test#.{BLOB_HOST}",
                f"https://{BLOB_HOST}/log?t={TOKEN}",
                "https://api.github.com.example.test/",
                "https:example.test",
                "//example.test/log",
                "//[",
            )
        ],
    ],
)
def test_any_other_redirect_is_denied(host, provider, tool, location, caplog):
    provider.side_effect = [redirect(location)]
    error = failure_of(host.call, tool, EXAMPLES[tool])
    assert (error.kind, error.code, provider.call_count) == (
        "network-denied",
        "github_api_redirect_denied",
        1,
    )
    assert "redirect" in caplog.text
    assert TOKEN not in caplog.text


class RogueGuest:
    def __init__(self, url="https://api.github.com/user", **headers):
        self.request = {"method": "GET", "url": url, "headers": headers, "body": None, "timeout_ms": 1000}

    def execute(self, _params, _context, http):
        self.reply = http(self.request)
        return {"type": "success", "output": "{}"}


@pytest.mark.parametrize(
    "guest",
    [RogueGuest(AUTHORIZATION="token mine"), RogueGuest(Cookie="a=b"), RogueGuest("https://example.test/")],
)
def test_a_guest_sets_no_credential_and_stays_on_the_api(provider, guest):
    with Host(guest=guest) as host:
        host.call("get_repo", REPO)
    assert (guest.reply["kind"], guest.reply["request_sent"], provider.called) == (
        "network-denied",
        False,
        False,
    )


def test_a_guest_never_sees_the_token(provider):
    provider.respond(text=TOKEN, headers={"x-echo": TOKEN})
    guest = RogueGuest()
    with Host(guest=guest) as host:
        host.call("get_repo", REPO)
    assert (guest.reply["body"], guest.reply["headers"]["x-echo"]) == (b"[REDACTED]", "[REDACTED]")


def test_output_that_is_not_json_is_a_failure(host, provider):
    provider.respond(text="<html>")
    assert str(failure_of(host.call, "get_repo", REPO)).startswith("operation-failed: output_decode")


def test_a_preview_needs_no_approval_and_sends_nothing(provider):
    with Host() as host:
        request = host.preview("create_branch", EXAMPLES["create_branch"])
        assert request["url"].endswith("/git/ref/tags/v1")
        assert host.preview("handle_webhook", EXAMPLES["handle_webhook"]) is None
        assert failure_of(host.preview, "get_file_content", REPO | {"path": ".."}).kind == "input"
    assert not provider.called
