"""The places where Python's defaults differ from the contract. Certification covers the rest."""

import json
import re
import sys
import unicodedata

import pytest
from jsonschema import Draft202012Validator

from reference_impl.guest import guest, rules
from reference_impl.guest.schema import input_schema
from reference_impl.guest.tools import TOOLS, common
from tests.reference.calls import EXAMPLES, PULL, REPO, SHA, output_of, response, run

DEEP = "[" * 100_000 + "]" * 100_000


def code_of(tool, params, *replies):
    return run(tool, params, *replies)[1].get("code")


@pytest.mark.parametrize(
    ("number", "code"),
    [
        *[(good, None) for good in ("0", "4294967295", '"x", "issue_number": 1')],
        *[
            (bad, "invalid_parameters")
            for bad in ("-0", "1.0", "1e0", "true", '"1"', "4294967296", "-1", "NaN")
        ],
        pytest.param("9" * 5000, "invalid_parameters", id="huge"),
    ],
)
def test_integers_are_strict(number, code):
    assert code_of("get_issue", f'{{"owner": "o", "repo": "r", "issue_number": {number}}}') == code


@pytest.mark.parametrize("value", ["NaN", "-Infinity", "1e999", '"\\ud800"', '"\ud800"', DEEP], ids=range(6))
def test_untyped_values_must_still_be_json(value):
    params = '{"owner": "o", "repo": "r", "workflow_id": "w", "ref": "r", "inputs": %s}'
    assert code_of("trigger_workflow", params % "[1]") is None
    assert code_of("trigger_workflow", params % value) == "invalid_parameters"


def test_no_depth_of_nesting_crashes_a_call():
    outcomes = set()
    for depth in range(sys.getrecursionlimit() - 200, sys.getrecursionlimit()):
        nested = "[" * depth + "]" * depth
        webhook = (
            f'{{"headers": {{"x-github-event": "e"}}, "body_json": {{"issue": {{"number": {nested}}}}}}}'
        )
        outcomes.add(code_of("handle_webhook", f'{{"webhook": {webhook}}}'))
        outcomes.add(code_of("list_issues", REPO, response(nested.encode())))
        outcomes.add(
            code_of(
                "resolve_review_thread", {"thread_id": "t"}, response(b'{"errors": %s}' % nested.encode())
            )
        )
    expected = {"invalid_parameters", "github_api_invalid_json", "github_graphql_errors"}
    assert {code.partition(":")[0] for code in outcomes if code} <= expected


@pytest.mark.parametrize(
    ("context", "code"),
    [
        (None, "missing_invocation_context"),
        ('{"capability_id": "github.get_repo", "more": 1}', "invalid_invocation_context"),
        ('["github.get_repo"]', "invalid_invocation_context"),
        ('{"capability_id": "get_repo"}', "unsupported_github_capability"),
    ],
)
def test_the_context_is_judged_before_the_params(context, code):
    assert guest.execute("not JSON", context, None)["code"] == code


def test_an_alias_stands_in_for_pr_number_but_not_beside_it():
    assert run("get_pull_request", REPO | {"pull_number": 8}) == run("get_pull_request", PULL)
    assert code_of("get_pull_request", PULL | {"number": None}) == "invalid_parameters"


def test_whitespace_and_controls_are_unicodes():
    plane = "".join(map(chr, range(0x10000)))
    white_space = {character for character in plane if character.isspace()} - set("\x1c\x1d\x1e\x1f")
    assert set(rules.WHITESPACE) == set(re.findall(f"[{common.SPACE}]", plane)) == white_space
    assert re.findall(f"[{rules.CONTROLS}]", plane) == [c for c in plane if unicodedata.category(c) == "Cc"]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b'[{"body": "\xff"}]', "github_api_invalid_utf8"),
        (b'[{"body": "\xed\xa0\x80"}]', "github_api_invalid_utf8"),
        (b"[{}]\xe6\xbc", "github_api_invalid_utf8"),
        (b'[{"body": "\\ud800"}]', "github_api_invalid_response"),
        (b'[{"body": %s}]' % DEEP.encode(), "github_api_invalid_response"),
        (b'[{"labels": null}]', "github_api_invalid_response"),
        (b'[{"labels": null, "labels": []}]', None),
        (json.dumps([{}] * 101).encode(), "github_api_invalid_response"),
        (json.dumps([{}] * 100).encode(), None),
    ],
    ids=range(9),
)
def test_compaction_judges_even_what_it_skips(body, code):
    assert code_of("list_pull_requests", REPO, response(body)) == code


@pytest.mark.parametrize("padding", range(4))
def test_compaction_takes_long_multibyte_text_at_any_offset(padding):
    body = json.dumps([{"number": 1, "body": "a" * padding + "😀" * 100_000}], ensure_ascii=False).encode()
    assert output_of("list_pull_requests", REPO, response(body)) == [{"number": 1}]


def test_issue_pages_are_cut_from_issues_alone():
    pull = {"pull_request": None}
    pages = [response(page) for page in ([1, pull], [pull, pull], [2, 3], [4, 5])]
    assert output_of("list_issues", REPO | {"limit": 2, "page": 2}, *pages) == [3, 4]
    requests, outcome = run("list_issues", REPO | {"limit": 1}, response([pull]))
    assert (len(requests), outcome["code"]) == (10, "github_issue_page_scan_limit")


@pytest.mark.parametrize("name", TOOLS)
def test_each_schema_is_valid_and_takes_its_example(name):
    schema = input_schema(TOOLS[name])
    Draft202012Validator.check_schema(schema)
    assert not schema.keys() & {"anyOf", "oneOf", "allOf", "not"}, "model APIs refuse these at the root"
    example = {key: value for key, value in EXAMPLES[name].items() if value is not None}
    assert Draft202012Validator(schema).is_valid(example)
    assert not Draft202012Validator(schema).is_valid(example | {"action": name})


@pytest.mark.parametrize(
    ("tool", "params", "field", "value"),
    [
        ("list_issues", REPO, "milestone", "3"),
        ("merge_pull_request", PULL, "sha", SHA),
        ("search_issues", {}, "repository", "a/b"),
        ("search_issues", {}, "repo", "a/b"),
        ("search_issues", {"owner": "a"}, "repo", "b"),
    ],
)
def test_no_pattern_lets_a_final_newline_through(tool, params, field, value):
    validator = Draft202012Validator(input_schema(TOOLS[tool]))
    assert validator.is_valid(params | {field: value})
    assert not validator.is_valid(params | {field: value + "\n"})
