"""A failure says why, and what to try."""

import json
import pickle
import re

import pytest

from reference_impl.guest.failures import KIND_OF_CODE, kind_of
from reference_impl.guest.tools import TOOLS
from reference_impl.host import Host, ToolError
from reference_impl.host.hints import hinting
from tests.reference.calls import EXAMPLES, REPO, failure_of
from tests.reference.loopback import TOKEN, reply

SSO_URL = "https://github.com/orgs/octo/sso?authorization_request=AB12"
NOON = "Thu, 01 Jan 2026 12:00:00 GMT"
USED_UP = {"Date": NOON, "X_RateLimit_Remaining": 0, "X_RateLimit_Reset": 1767268800 + 90}
NEEDS = {"X_Accepted_GitHub_Permissions": "issues=write"}
CLOSED = {"message": "Resource not accessible by integration"}
MISSING_TITLE = {"resource": "Issue", "field": "title", "code": "missing_field"}


@pytest.fixture
def fail(host, github):
    def run(tool, *replies, **changes):
        github.replies = list(replies)
        return failure_of(host.call, tool, EXAMPLES[tool] | changes)

    return run


@pytest.mark.parametrize(
    ("message", "headers", "details", "hint"),
    [
        ("You have exceeded a secondary rate limit.", {"Retry_After": 30}, {"retry_after": 30}, "Wait 30 s"),
        ("You have exceeded a secondary rate limit.", {}, {"retry_after": 60}, "Wait 60 s"),
        ("API rate limit exceeded", USED_UP, {"retry_after": 90}, "Wait 90 s"),
        ("Protected by SAML", {"X_GitHub_SSO": f"required; url={SSO_URL}"}, {"sso_url": SSO_URL}, "sign-on"),
        ("Resource not accessible", {}, {"permissions": "issues=write"}, "lacks a permission"),
    ],
)
def test_each_403_has_its_own_reason(fail, message, headers, details, hint):
    error = fail("create_issue", reply({"message": message}, 403, **NEEDS, **headers))
    assert (error.kind, error.code, error.message) == ("client", "github_api_error_status_403", message)
    assert error.details() == details | {"hint": error.hint}
    assert hint in error.hint


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {}, 60),
        (429, {"Retry_After": 0}, 0),
        (429, {"Retry_After": "soon", "Date": "Thu, 01 Jan 99999 12:00:00 GMT"}, 60),
        (429, USED_UP | {"X_RateLimit_Reset": 5}, 0),
        (503, {"Date": NOON, "Retry_After": "Thu, 01 Jan 2026 12:02:00 GMT"}, 120),
        (403, USED_UP | {"X_RateLimit_Remaining": 1}, None),
        (404, USED_UP, None),
    ],
)
def test_the_wait(fail, status, headers, seconds):
    assert fail("get_repo", reply(status=status, **headers)).retry_after == seconds


@pytest.mark.parametrize(
    ("given", "errors"),
    [
        ([MISSING_TITLE | {"documentation_url": "x", "value": [1]}], [MISSING_TITLE]),
        (["Line could not be resolved", 7, None], [{"message": "Line could not be resolved"}]),
        ("No such version", [{"message": "No such version"}]),
        ({"a": 1}, []),
    ],
)
def test_githubs_errors_are_passed_on_in_one_shape(fail, given, errors):
    assert fail("create_issue", reply({"message": "Unprocessable", "errors": given}, 422)).errors == errors


def test_graphql_tells_of_a_rate_limit_in_a_200(fail):
    errors = [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]
    error = fail("resolve_review_thread", reply({"errors": errors}, **USED_UP))
    assert (error.errors, error.retry_after, error.may_have_happened) == (errors, 90, False)


@pytest.mark.parametrize(
    "body", [b"<html>Unicorn!</html>", b"\xff", b"[]", b'{"message": 5}', b"[" * 100_000]
)
def test_a_reply_without_a_reason_gives_none(fail, body):
    error = fail("get_repo", reply(body, 502, X_GitHub_SSO="required; url=javascript:alert(1)"))
    assert (error.message, error.details()) == (None, {"hint": "GitHub is failing. Try again later."})


@pytest.mark.parametrize(("tool", "status"), [("create_issue", 403), ("resolve_review_thread", 200)])
def test_reasons_are_scrubbed_and_bounded(fail, tool, status):
    twice_escaped = "".join(f"\\u{ord(character):04x}" for character in TOKEN)
    text = f"{'.' * 480}{TOKEN}{'.' * 10_000}"
    body = {"message": text, "errors": [{"value": twice_escaped}, *[text] * 99]}
    sso = f"required; url={SSO_URL}&t={TOKEN}"
    error = fail(
        tool, reply(json.dumps(body).encode().replace(b"\\\\", b"\\u005c"), status, X_GitHub_SSO=sso)
    )
    assert (len(error.message), error.errors[0]) == (512, {"value": "[REDACTED]"})
    assert (len(error.errors), error.errors[-1]) == (11, {"message": "and 90 more"})
    assert TOKEN[:12] not in str(error)
    assert len(str(error)) < 16_000


def hang_up(_stream):
    pass


@pytest.mark.parametrize(
    ("tool", "replies", "uncertain"),
    [
        ("create_issue", [reply(status=500)], True),
        ("merge_pull_request", [reply(status=503, Retry_After=5)], True),
        ("create_issue", [hang_up], True),
        ("create_issue", [reply(b"<html>", 201)], True),
        ("resolve_review_thread", [reply({"errors": [{"message": "Something went wrong"}]})], True),
        ("create_branch", [reply({"object": {"sha": "a"}}), reply(status=502)], True),
        ("create_branch", [reply(status=502)], False),
        ("create_issue", [reply(status=422)], False),
        ("get_repo", [hang_up], False),
        ("list_pull_request_review_threads", [reply(status=502)], False),
    ],
)
def test_only_a_write_that_may_have_been_made_says_so(fail, tool, replies, uncertain):
    error = fail(tool, *replies)
    assert (error.may_have_happened, "may still have been made" in error.hint) == (uncertain, uncertain)


def test_a_write_that_never_left_is_certain_and_says_why(github):
    # The loopback's certificate does not cover this name.
    with Host(api_url="https://unknown.example.com", allow="*") as host:
        error = failure_of(host.call, "create_issue", EXAMPLES["create_issue"])
    assert (error.may_have_happened, github.seen) == (False, [])
    assert "CERTIFICATE_VERIFY_FAILED" in error.message


@pytest.mark.parametrize(
    ("tool", "changes", "replies", "hint"),
    [
        *[("get_file_content", {"path": path}, [], "root folder") for path in ("", "/", ".", "./", None)],
        ("create_or_update_file", {"content": ""}, [], "empty file"),
        ("create_or_update_file", {"sha": None}, [reply(status=422)], "pass its `sha`"),
        ("create_or_update_file", {}, [reply(status=422)], "refused these values"),
        ("search_issues", {}, [reply(status=422)], "Give `type`"),
        ("search_issues", {"type": "pr"}, [reply(status=422)], "refused these values"),
        ("merge_pull_request", {}, [reply({"message": "Not mergeable"}, 405)], "cannot be merged"),
        ("list_repos", {}, [reply(CLOSED, 403)], "has no account"),
    ],
)
def test_hints_warn_of_traps(fail, tool, changes, replies, hint):
    assert hint in fail(tool, *replies, **changes).hint


@pytest.mark.parametrize(
    ("tool", "warning"),
    [
        ("get_file_content", "root folder"),
        ("create_or_update_file", "empty file"),
        ("search_issues", "Give `type`"),
        ("search_issues_pull_requests", "Give `type`"),
    ],
)
def test_descriptions_warn_of_traps(ghtools, tool, warning):
    assert warning in ghtools("show", tool)[1]


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_no_hint_names_a_parameter_that_the_tool_lacks(tool):
    codes = [*KIND_OF_CODE, "invalid_parameters", *(f"github_api_error_status_{n}" for n in range(300, 600))]
    named = set()
    for code in codes:
        with pytest.raises(ToolError) as caught, hinting(tool, {"content": ""}):
            raise ToolError(kind_of(code), code)
        named |= set(re.findall(r"`(.+?)`", caught.value.hint or ""))
    assert named
    assert named <= {*TOOLS, *(field.name for field in tool.fields)}


def test_an_error_keeps_its_reasons_across_processes(fail):
    error = fail("get_repo", reply({"message": "Slow down"}, 429, Retry_After=7))
    assert str(pickle.loads(pickle.dumps(error))).splitlines()[:2] == [
        "client: github_api_error_status_429: Slow down",
        "retry_after: 7",
    ]


def test_the_command_prints_each_reason_as_text(ghtools, github):
    body = {"message": "No\nhint: forged\x1b[2J", "errors": [MISSING_TITLE]}
    github.replies = [reply(body, 403, Retry_After=0, X_GitHub_SSO=f"required; url={SSO_URL}")]
    assert ghtools("call", "get_repo", json.dumps(REPO))[2].splitlines()[2:-1] == [
        "message: No\\nhint: forged\\u001b[2J",
        f"error:   {json.dumps(MISSING_TITLE)}",
        "wait:    0 s",
        f"sso:     {SSO_URL}",
    ]


def test_auth_accepts_an_installation_token(ghtools, github):
    github.replies = [reply(CLOSED, 403), reply({"total_count": 3, "repositories": []})]
    status, output, _ = ghtools("auth")
    assert (status, github.seen[1].target) == (0, "/installation/repositories?per_page=1")
    assert output.endswith("an App's installation, with access to 3 repositories.\n")


@pytest.mark.parametrize(
    "replies",
    [
        [reply({"message": "Refused"}, 403), reply({"message": "Not an installation"}, 403)],
        [reply({"message": "Refused"}, 403), reply({})],
        [reply({"message": "Refused"}, 403, Retry_After=5)],
        [reply({"message": "Refused"}, 401)],
    ],
)
def test_auth_reports_any_other_refusal(ghtools, github, replies):
    github.replies = list(replies)
    status, output, error = ghtools("auth")
    assert (status, output, len(github.seen)) == (1, "", len(replies))
    assert "message: Refused\n" in error
