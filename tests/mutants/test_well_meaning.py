"""Guests that help where they should not, or look at only a part of their input."""

import json
import re
from itertools import combinations

import pytest

from conformance.core.jsonvalue import ABSENT
from conformance.suites.cases.pairs import options_of
from tests.built_in import TOOLS
from tests.mutants.suite import checks, findings_of
from tests.mutants.wrappers import When, Wrapped, distorts, edits_headers, on, refuses, repairs, substitutes


def _tail(length, good):
    return on(list, lambda items: items[:length] + [good] * len(items[length:100]) + items[100:])


def _late_dots(path):
    parts = path.split("/")
    return "/".join(parts[:8] + [part.replace(".", "x") or "x" for part in parts[8:]])


def _size_in_go(inputs):
    text = json.dumps(inputs, ensure_ascii=False, separators=(",", ":"))
    return len(text.replace("\u2028", "\\u2028").encode())


def _with(header):
    return edits_headers(lambda headers: headers | header)


def _sets(change, when):
    return When(
        lambda call: call.is_valid and when(call.values),
        lambda call: call.with_values(call.values | change).run(),
    )


FLAWS = {
    "checks 8 segments": ("get_file_content", "VAL-06", repairs("path", on(str, _late_dots))),
    "checks 10 labels": ("create_issue", "VAL-13", repairs("labels", _tail(10, "a"))),
    "checks 99 labels": ("create_issue", "VAL-13", repairs("labels", _tail(99, "a"))),
    "checks 10 comments": (
        "create_pr_review",
        "VAL-06",
        repairs("comments", _tail(10, {"path": "a", "body": "b", "position": 1})),
    ),
    "checks 200 characters of a ref": (
        "create_release",
        "VAL-07",
        repairs("tag_name", on(str, lambda ref: ref[:200] + re.sub(r"\W", "x", ref[200:]))),
    ),
    "asks for a range": ("get_job_logs", "REQ-07", _with({"Range": "bytes=0-1"})),
    "sets a time zone": ("create_or_update_file", "REQ-07", _with({"Time-Zone": "UTC"})),
    "states a wrong length": ("create_issue", "REQ-07", _with({"Content-Length": "2"})),
    "counts inputs as Go does": (
        "trigger_workflow",
        "VAL-02",
        refuses("inputs", lambda inputs: _size_in_go(inputs) > 65_536),
    ),
    "drops the at sign": (
        "add_issue_assignees",
        "REQ-05",
        distorts("assignees.*", substitutes(r"^@(?=octo)", "")),
    ),
    "takes a URL for a repository": (
        "search_issues",
        "VAL-21",
        repairs("repository", substitutes(r"^https://github.com/", "")),
    ),
    "takes #17 for a number": (
        "create_pull_request",
        "DISP-07",
        repairs("issue", on(str, lambda text: 17 if text == "#17" else text)),
    ),
    "takes canceled": (
        "get_workflow_runs",
        "VAL-19",
        repairs("status", substitutes("^canceled$", "cancelled")),
    ),
    "drops a commit's comment lines": (
        "delete_file",
        "REQ-05",
        distorts("message", substitutes(r"\n# .*", "")),
    ),
    "makes WIP a draft": (
        "create_pull_request",
        "REQ-05",
        _sets({"draft": True}, lambda given: "WIP" in (given.get("title") or "")),
    ),
    "makes an rc a prerelease": (
        "create_release",
        "REQ-05",
        _sets({"prerelease": True}, lambda given: "-rc" in given["tag_name"]),
    ),
    "stops at 1,000 results": (
        "search_code",
        "REQ-04",
        _sets({"page": 10}, lambda given: (given.get("page"), given.get("limit")) == (11, 100)),
    ),
    "turns one order round": (
        "list_pull_requests",
        "REQ-04",
        _sets(
            {"direction": "desc"},
            lambda given: (given.get("sort"), given.get("direction")) == ("popularity", "asc"),
        ),
    ),
}


@pytest.mark.parametrize("name", FLAWS)
def test_a_fixed_check_shows_it(name):
    tool, requirement, behave = FLAWS[name]
    fixed = (
        check for check in checks() if check.tool == tool and check.area not in ("properties", "replies")
    )
    assert any(finding.requirement == requirement for _, finding in findings_of(Wrapped(behave), fixed))


def test_the_headers_of_clients_and_tracers_are_allowed():
    guest = Wrapped(_with({"Accept-Encoding": "gzip", "traceparent": "00-1-1-00", "Host": "api.github.com"}))
    assert not any(findings_of(guest, [check for check in checks() if check.id.endswith("/smallest")]))


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_every_two_choices_occur_together_in_a_call_that_is_sent(tool):
    calls = [
        json.loads(case.params)
        for check in checks()
        if check.tool == tool.name and check.area == "calls"
        for case in check.cases()
        if not case.rejects
    ]
    choices = [(name, value) for name, values in options_of(tool).items() for value in values]
    missing = [
        (one, other)
        for one, other in combinations(choices, 2)
        if one[0] != other[0]
        and not any(all(call.get(name, ABSENT) == value for name, value in (one, other)) for call in calls)
    ]
    # With neither a title nor an issue, a pull request is rejected.
    assert missing == ([(("title", ABSENT), ("issue", ABSENT))] if tool.name == "create_pull_request" else [])
