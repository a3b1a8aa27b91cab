"""GitHub drops labels and assignees in silence, and `ghtools` says so."""

import json

import pytest

from conformance.targets.mcp.client import outcome_of
from reference_impl.mcp_server import build_server
from tests.reference.calls import REPO
from tests.reference.loopback import reply
from tests.reference.test_mcp import converse

ISSUE = REPO | {"issue_number": 1}
NEW = REPO | {"title": "t", "labels": ["Bug", "docs"], "assignees": ["mona"]}
BARE = {"labels": [], "assignees": [], "body": "x" * 300}


@pytest.mark.parametrize(
    ("tool", "params", "answer", "missing"),
    [
        ("create_issue", NEW, BARE, ['labels: "Bug", "docs"', 'assignees: "mona"']),
        ("create_issue", NEW, {"labels": [{"name": "bug"}, "docs"], "assignees": [{"login": "Mona"}]}, []),
        ("update_issue", ISSUE | {"labels": ["a", "b"]}, {"labels": [{"name": "a"}, None]}, ['labels: "b"']),
        ("update_issue", ISSUE | {"labels": []}, BARE, []),
        ("add_issue_labels", ISSUE | {"labels": ["a"]}, [{"name": "b"}], ['labels: "a"']),
        ("add_issue_labels", ISSUE | {"labels": ["a"]}, [{"name": "b"}] * 30, []),
        ("add_issue_assignees", ISSUE | {"assignees": ["mona"]}, {"assignees": None}, ['assignees: "mona"']),
        ("remove_issue_assignees", ISSUE | {"assignees": ["mona"]}, BARE, []),
    ],
)
def test_what_the_reply_lacks_is_named(host, github, tool, params, answer, missing):
    github.replies = [reply(answer)]
    output, warnings = host.run(tool, params)
    assert json.loads(output) == answer
    assert [warning.partition(" these ")[2].partition(". ")[0] for warning in warnings] == missing


def test_the_command_warns_on_standard_error_even_if_the_output_is_cut(ghtools, github):
    github.replies = [reply(BARE, 201)]
    status, output, error = ghtools("call", "create_issue", json.dumps(NEW), "--yes", "--max-output", 256)
    assert (status, json.loads(output)[:5]) == (0, "[Cut:")
    assert [line.partition(": ")[0] for line in error.splitlines()] == ["warning", "warning"]


def test_over_mcp_the_warning_is_beside_the_result_and_not_in_it(host, github):
    github.replies = [reply(BARE, 201)]
    _, [result] = converse(build_server(host), ("create_issue", NEW))
    assert '"mona"' in result.meta["ghtools/warnings"][1]
    assert json.loads(outcome_of({"result": result.model_dump(by_alias=True)}).output) == BARE
