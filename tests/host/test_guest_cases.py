"""A guest's cases, as section 7 changes them for a host."""

import pytest
from msgspec.structs import replace

from conformance.core.errors import CannotRun, NotApplicable
from conformance.core.messages import HostFailure, Reply
from tests.built_in import mcp_target, predict, predict_in_context
from tests.host.running import broken, session_of

REPO = {"owner": "o", "repo": "r"}
OK = Reply(200, b'{"id":1}')
COERCIBLE = [{"pr_number": "5"}, {"pr_number": 5.0}, {"number": 5}, {"pr_number": 5, "page": None}]


def case(tool, params, *answers):
    return predict("own/case", tool, REPO | params if isinstance(params, dict) else params, answers or [OK])


def with_twin(params):
    return replace(case("get_issue", params), twin=case("get_issue", {"issue_number": 1}))


@pytest.fixture(scope="module")
def small():
    with session_of("SmallHost") as session:
        yield session


@pytest.mark.parametrize(
    "sample",
    [
        case("create_issue", {"title": "é\n\u2028"}),
        case("get_repo", '{\r\n "owner": "o",\n "repo": "r"}'),
        case("get_file_content", {"path": "é/" * 20_000 + "a b"}),
        case("list_releases", {"page": 0}),
        case("get_issue", {"issue_number": 0}),
        case("get_repo", {"repo": "a\x85b"}),
        case("search_issues", '{"repo": "no-slash"}'),
        case("get_repo", {}, Reply(204)),
        case("get_repo", {}, Reply(301, b"{}")),
        case("get_repo", {}, Reply(401, b'{"message":" Bad credentials "}')),
        case("get_repo", {}, Reply(200, b"\xff")),
        case("get_repo", {}, Reply(200, b"not JSON")),
        case("get_repo", {}, Reply(200, b'["\\ud800", 1e999]')),
        case(
            "get_repo", {}, Reply(200, b"{}", {"Content-Length": "9", "Content-Encoding": "gzip", "é": "\n"})
        ),
        *(case("get_pull_request_files", params) for params in COERCIBLE),
    ],
)
def test_a_correct_host_passes(small, sample):
    assert not broken(small.judge(sample))


@pytest.mark.parametrize(
    ("sample", "reason"),
    [
        (predict_in_context("own/case", None, {}, []), "no context"),
        (case("get_repo", "[]"), "JSON object"),
        (case("get_repo", '{"owner":"\\ud800","repo":"r"}'), "JSON object"),
        (case("get_repo", '{"owner":"a","owner":"o","repo":"r"}'), "repeated key"),
        (case("get_repo", '{"a":' + "[" * 99 + "]" * 99 + "}"), "nested"),
        (case("get_repo", {}, HostFailure("client")), "given failure"),
        (case("get_repo", {}, Reply(100)), "cannot carry"),
        (case("get_repo", {}, Reply(304, b"{}")), "cannot carry"),
        (case("get_repo", {}, Reply(407)), "407"),
        (case("get_repo", {}, Reply(301, headers={"Location": "/moved"})), "redirect"),
    ],
)
def test_what_cannot_be_put_to_a_host_says_why(small, sample, reason):
    with pytest.raises(NotApplicable, match=reason):
        small.judge(sample)


def test_a_wrong_request_outcome_or_401_message_still_fails(small):
    asked = case("get_issue", {"issue_number": 1})
    assert broken(small.judge(replace(asked, params=asked.params.replace("1", "2")))) == {"REQ-03"}
    assert broken(small.judge(replace(asked, outcome=replace(asked.outcome, output="{}")))) == {"REP-01"}
    refused = case("get_repo", {}, Reply(401, b'{"message":"Bad"}'))
    assert broken(small.judge(replace(refused, outcome=replace(refused.outcome, message="x")))) == {"REP-05"}


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ('github_graphql_errors: ["more"]', {"ERR-02"}),
        (f'github_graphql_errors: ["{"more" * 600}"]', set()),
        (f'another_word: ["{"more" * 600}"]', {"REP-08"}),
    ],
    ids=["short", "long", "long-with-another-word"],
)
def test_a_host_may_cut_the_detail_of_a_long_code_alone(small, code, found):
    sample = case("resolve_review_thread", '{"thread_id":"T"}', Reply(200, b'{"errors":["a"]}'))
    errors = (replace(sample.outcome.errors[0], code=code),)
    findings = small.judge(replace(sample, outcome=replace(sample.outcome, errors=errors)))
    # This host's token has another prefix, which draws a warning on any call.
    assert {each.requirement for each in findings} - {"HOST-07"} == found


def test_a_host_may_coerce_but_only_to_the_same_value():
    with session_of("Coerces") as session:
        for params in COERCIBLE:
            sample = case("get_pull_request_files", params)
            assert session.observe(sample).requests
            assert not broken(session.judge(sample))
        assert broken(session.judge(case("get_pull_request", {"pr_number": 5.5}))) == {"DISP-07"}
        clears = case("update_issue", {"issue_number": 1, "title": "t", "body": None})
        assert broken(session.judge(clears)) == {"REQ-05"}


@pytest.mark.parametrize(
    ("host", "found"),
    [
        ("StatesARuleInItsSchema", set()),
        ("BlamesItsSchemaForARule", {"VAL-22"}),
        ("ForbidsItByABacktrackingPattern", set()),
    ],
)
def test_invalid_parameters_stands_for_a_rules_code_only_if_the_listed_schema_forbids_the_input(host, found):
    with session_of(host) as session:
        sample = case("search_issues", {"author": "a" * 60 + ":"})
        assert session.observe(sample).outcome.code == "invalid_parameters"
        assert broken(session.judge(sample)) == found


def test_what_a_javascript_sdk_does_to_params_is_excused_but_a_rounded_id_is_not():
    workflow = {"workflow_id": "ci.yml", "ref": "main", "inputs": {"big": [2**53 + 1]}}
    with session_of("ParsesAsJavaScript") as session:
        assert not broken(session.judge(case("trigger_workflow", workflow)))
        assert not broken(session.judge(case("get_repo", {"__proto__": {}})))
        assert broken(session.judge(case("get_job_logs", {"job_id": 2**53 + 1}))) == {"REQ-03"}


def test_a_host_may_refuse_an_unsafe_integer_and_an_overlong_url():
    with session_of("RefusesWhatJavaScriptOrHttpCannotHold") as session:
        for sample in case("get_job_logs", {"job_id": 2**63}), case("get_file_content", {"path": "a" * 9000}):
            assert not session.observe(sample).requests
            assert not broken(session.judge(sample))


@pytest.mark.parametrize(
    ("host", "sample", "requirement"),
    [
        ("SkipsTheSchema", case("create_issue", {"title": ""}), "HOST-03"),
        ("PassesOnWhatIsNotJson", case("get_repo", {}, Reply(200, b"NaN")), "HOST-27"),
        ("FailsInProse", case("get_repo", {}, Reply(404)), "HOST-02"),
        ("SendsNoToken", case("get_repo", {}), "HOST-06"),
        ("AnswersWithAnInternalError", with_twin({"issue_number": -1}), "HOST-02"),
        ("RejectsEveryIssue", with_twin({"issue_number": -1}), "VAL-02"),
        ("LogsTheTokenOnIssues", with_twin({"issue_number": -1}), "HOST-10"),
    ],
)
def test_a_flaw_shows_in_a_guests_case(host, sample, requirement):
    with session_of(host) as session:
        assert broken(session.judge(sample)) == {requirement}


def test_a_crash_fails_one_case_and_the_next_gets_a_new_server():
    with session_of("CrashesOnIssues") as session:
        (finding,) = session.judge(case("get_issue", {"issue_number": 1}))
        assert finding.requirement == "RUN-01"
        assert "no issues today" in finding.log
        assert not broken(session.judge(case("get_repo", {})))


@pytest.mark.parametrize("command", ["no-such-program-here", "python no-such-server.py"])
def test_a_mistyped_command_cannot_run(command):
    with pytest.raises(CannotRun, match="no-such"):
        mcp_target(command, 5).open()
