"""No false alarm: a guest is held to behaviour, not to the reference's spelling."""

import json

import pytest

from conformance.cli import main
from conformance.contract.params import context_for
from tests.built_in import TOOLS
from tests.mutants import correct
from tests.mutants.wrappers import reference


@pytest.mark.slow
@pytest.mark.parametrize("name", ["respelled", "strict", "permissive"])
def test_a_correct_guest_is_certified_without_a_warning(name, tmp_path):
    path = tmp_path / "report.json"
    target = ["--no-config", "--python", f"tests.mutants.correct:{name}", "--in-process"]
    assert main(["certify", *target, "--strict", "--json", str(path)]) == 0
    assert json.loads(path.read_bytes())["verdict"] == "certified"


def transcript(guest, tool, changes, body=b'{"a":1,"b":2}'):
    requests = []
    reply = {"type": "http_response", "status": 200, "headers": {}, "body": body}
    params = json.dumps(TOOLS[tool].smallest | changes)
    outcome = guest.execute(params, context_for(tool), lambda request: requests.append(request) or reply)
    return " ".join(str(value) for message in [*requests, outcome] for value in message.values())


TWO_EVENTS = {"webhook": {"headers": {"X-GitHub-Event": "push", "x-github-event": "ping"}, "body_json": {}}}


@pytest.mark.parametrize(
    ("guest", "tool", "changes", "spelling"),
    [
        (correct.respelled, "search_code", {"query": "a ~/"}, "?per_page=30&q=a+~%2f"),
        (correct.respelled, "get_repo", {}, '{"b": 2, "a": 1}'),
        (correct.respelled, "get_repo", {}, "respelled/2.0"),
        (correct.respelled, "list_pull_request_review_threads", {}, '"the_after": null'),
        (correct.respelled, "list_issues", {}, "github_api_invalid_json: unexpected token"),
        (correct.strict, "get_issue", {"issue_number": 0}, "failure input"),
        (correct.strict, "get_combined_status", {"ref": "a*b"}, "failure input"),
        (correct.strict, "get_combined_status", {"ref": "a b"}, "failure input"),
        (correct.permissive, "delete_file", {"author": ["A", "a@b"]}, '"author":{"name":"A","email":"a@b"}'),
        (correct.permissive, "merge_pull_request", {"merge_method": {"squash": None}}, '"squash"'),
        (correct.permissive, "list_releases", {"owner": "", "page": 0}, "invalid_page"),
        (correct.permissive, "handle_webhook", TWO_EVENTS, '"event":"push"'),
    ],
)
def test_the_guests_really_differ_from_the_reference(guest, tool, changes, spelling):
    assert spelling in transcript(guest, tool, changes)
    assert spelling not in transcript(reference, tool, changes)
