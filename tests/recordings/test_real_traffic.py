"""Holds the contract's model against what real clients sent and GitHub accepted."""

import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

import pytest

from conformance.core.cases import ExpectedFailure, Latitude
from conformance.core.jsonvalue import parse
from conformance.suites.recordings import SOURCES
from conformance.suites.recordings.calls import Omission, OtherEndpointError, RecordedCall, calls_for
from conformance.suites.recordings.endpoints import endpoints_of
from conformance.suites.recordings.formats import READERS
from conformance.suites.recordings.pins import pins
from tests.built_in import CONTRACT, TOOLS, recorded_checks

ENDPOINTS = list(endpoints_of(CONTRACT))
pytestmark = [pytest.mark.recorded, pytest.mark.xdist_group("real-traffic")]

NO_SUCH_PARAMETER = {
    "create_issue": {"assignee"},
    "create_or_update_file": {"query.ref", "author.date", "committer.date"},
    "create_release": {"make_latest"},
    "create_repo": {
        *("allow_merge_commit", "allow_rebase_merge", "allow_squash_merge", "allow_update_branch"),
        *("delete_branch_on_merge", "has_discussions", "has_downloads", "has_issues", "has_projects"),
        *("has_wiki", "homepage", "team_id", "visibility"),
    },
    "delete_file": {"query.ref"},
    "list_issue_comments": {"query.since"},
    "list_issues": {"query.direction", "query.mentioned", "query.since", "query.sort", "query.type"},
    "list_repos": {"query.affiliation", "query.direction", "query.sort", "query.visibility"},
    "update_issue": {"assignee", "state_reason"},
}
ACCEPTED_BY_GITHUB_ALONE = [
    ("create_pr_review", "comments", []),
    ("create_pull_request", "head_repo", "octocat/PyGithub"),
    ("update_issue", "milestone", ""),
]
DEFAULTS = {
    **dict.fromkeys(("auto_init", "draft", "generate_release_notes", "prerelease", "private"), False),
    "merge_method": "merge",
    "query.per_page": "30",
    "query.state": "open",
}
REQUIRED_BY_THE_TOOL_ALONE = {
    "create_pr_review": {"body", "event"},
    "update_issue": {"title"},
    "update_pull_request": {"title"},
}


@pytest.fixture(scope="module")
def results(warm_cache):
    return {
        source: list(calls_for(CONTRACT, list(read(source, pins().recordings[source]))))
        for source, read in READERS.items()
    }


@pytest.fixture(scope="module")
def cases(warm_cache):
    return [case for check in recorded_checks(SOURCES, pytest.fail) for case in check.cases()]


@pytest.fixture(scope="module")
def pairs(results, cases):
    """Each recording, with its case's tool and the predicted request that its reply answers."""
    by_name = {case.id.rpartition("/")[2]: case for case in cases}
    found = []
    for call in calls_in(results):
        case = by_name[call.recording.name]
        [request] = [each.request for each in case.exchanges if each.answer.source == call.recording.name]
        found.append((call.recording, case.tool, request))
    return found


def calls_in(results, kind=RecordedCall):
    return [each for source in results.values() for each in source if isinstance(each, kind)]


def fields(query, body):
    flat = {f"query.{key}": value for key, value in query.items()}
    for key, value in body.items() if isinstance(body, dict) else ():
        flat |= {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {key: value}
    return flat


def recorded_fields(recording):
    """In the tools' spelling, where GitHub accepts two."""
    body = parse(recording.request_body)
    if recording.method == "POST" and recording.url.path.endswith("/labels") and isinstance(body, list):
        body = {"labels": body}
    flags = {key: "true" for key in ("protected", "exclude_pull_requests") if recording.query.get(key) == "1"}
    return fields(recording.query | flags, body)


def test_each_predicted_method_and_path_is_the_recorded_one(pairs):
    for recording, _, request in pairs:
        path = request.path
        if by_id := re.match(r"/repositories/\d+", recording.url.path):
            path = re.sub("^/repos/[^/]+/[^/]+", by_id[0], path)
        assert (request.method, unquote(path)) == (recording.method, unquote(recording.url.path))


def test_each_recorded_value_is_predicted_or_listed_here(pairs):
    unknown, refused = defaultdict(set), []
    for recording, tool, request in pairs:
        predicted = fields(request.query, request.body)
        for key, value in recorded_fields(recording).items():
            if (tool, key) == ("list_issues", "query.page"):
                assert predicted[key] in (value, "1"), recording.name
            elif key in predicted:
                assert (predicted[key], type(predicted[key])) == (value, type(value)), recording.name
            elif key not in TOOLS[tool].fields:
                unknown[tool].add(key)
            elif (tool, key, value) not in refused:
                refused.append((tool, key, value))
    assert unknown == NO_SUCH_PARAMETER
    assert sorted(refused) == ACCEPTED_BY_GITHUB_ALONE


def test_each_predicted_value_is_recorded_or_a_default_or_listed_here(pairs):
    added = defaultdict(set)
    for recording, tool, request in pairs:
        predicted = fields(request.query, request.body)
        for key in predicted.keys() - recorded_fields(recording).keys():
            of_scan = tool == "list_issues" and (key, predicted[key]) in [
                ("query.page", "1"),
                ("query.per_page", "25"),  # GitHub's default when these were recorded
            ]
            if not of_scan and (key, predicted[key]) not in DEFAULTS.items():
                added[tool].add(key)
    assert added == REQUIRED_BY_THE_TOOL_ALONE


def test_the_real_errors_and_renames_are_there_and_no_real_success_fails(cases):
    codes = {case.outcome.errors[0].code for case in cases if isinstance(case.outcome, ExpectedFailure)}
    statuses = (301, 302, 304, 307, 400, 401, 403, 404, 405, 409, 422, "422_validation", 503)
    assert codes == {f"github_api_error_status_{status}" for status in statuses}


def test_every_case_is_exact_and_has_its_own_id(cases):
    assert {case.latitude for case in cases} == {Latitude.EXACT}
    assert len({case.id for case in cases}) == len(cases)
    assert all(re.fullmatch(rf"recorded/{case.tool}/[\w-]+\.[\w.-]+\.\d+", case.id) for case in cases)


def test_a_reply_is_called_recorded_only_with_the_status_and_bytes_of_a_recording(results, cases):
    real = {
        call.recording.name: call.recording for call in calls_in(results, RecordedCall | OtherEndpointError)
    }
    for reply in (exchange.answer for case in cases for exchange in case.exchanges):
        if reply.provenance == "recorded":
            assert (reply.status, reply.body) == (real[reply.source].status, real[reply.source].content()[1])
            assert "testAddAndRemoveAssignees" not in reply.source


def test_a_renamed_repository_is_asked_for_by_its_old_name(cases):
    [case] = [case for case in cases if case.id.endswith("pygithub.Requester.testLoggingRedirection.1")]
    assert parse(case.params) == {"owner": "EnricoMi", "repo": "test"}
    assert parse(case.outcome.output)["full_name"] == "EnricoMi/test-renamed"


def test_all_endpoints_but_one_are_replayed(results):
    missing = set(map(str, ENDPOINTS)) - {str(call.endpoint) for call in calls_in(results)}
    assert len(ENDPOINTS) == 46
    assert missing == {"POST /repos/{owner}/{repo}/actions/jobs/{job_id}/rerun"}


def test_all_endpoints_but_four_have_a_real_success(results):
    real = [call for call in calls_in(results) if call.reply.provenance == "recorded"]
    succeeded = {str(call.endpoint) for call in real if call.reply.status < 300}
    assert {endpoint.tool.name for endpoint in ENDPOINTS if str(endpoint) not in succeeded} == {
        "add_issue_assignees",
        "get_job_logs",
        "remove_issue_assignees",
        "rerun_workflow_job",
    }


def test_every_webhook_payload_is_a_case(cases):
    webhooks = [case for case in cases if case.tool == "handle_webhook"]
    assert len(webhooks) == 329
    assert len({parse(case.params)["webhook"]["headers"]["X-GitHub-Event"] for case in webhooks}) == 58
    assert not any(isinstance(case.outcome, ExpectedFailure) for case in webhooks)


def test_the_table_in_the_docs_is_what_the_archives_hold(results):
    def row(title, count):
        return "| " + " | ".join([title, *(f"{count(each):,}" for each in results.values())]) + " |"

    rows = [
        row("Exchanges in the archive", len),
        *(row(f"Left out: {why}", lambda each, why=why: each.count(why)) for why in Omission),
        row("Replayed as a call", lambda each: sum(isinstance(result, RecordedCall) for result in each)),
        row(
            "Replayed as an error alone",
            lambda each: sum(isinstance(result, OtherEndpointError) for result in each),
        ),
        row("Endpoints replayed", lambda each: len({str(call.endpoint) for call in calls_in({"": each})})),
    ]
    assert "\n".join(rows) in (Path(__file__).parents[2] / "docs/recordings.md").read_text(encoding="utf-8")
