"""The validator reads schemas and patterns as IronClaw does."""

import json
from contextlib import closing

import pytest

from conformance.targets.mcp.listed_schemas import ListedSchemas
from conformance.targets.validator import UnusableSchema, matches

DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


def test_a_schema_is_judged_by_the_draft_that_it_declares(validator):
    tuple_of_text = {"items": [{"type": "string"}]}
    assert validator.objections(json.dumps(DRAFT_7 | tuple_of_text), ['["a"]', "[1]"]) == [
        None,
        "#/items/0/type",
    ]
    with pytest.raises(UnusableSchema):
        validator.objections(json.dumps(tuple_of_text), [])


def test_a_package_may_declare_draft_7(draft):
    draft.schema("get_repo").update(DRAFT_7)
    assert draft.findings() == []


def test_a_host_is_believed_about_a_pattern_that_only_its_own_engine_reads():
    with closing(ListedSchemas()) as schemas:
        assert schemas.forbids({"not": {"pattern": r"[~^:?*[\\]"}}, '"a~b"')
        assert not schemas.forbids({"type": "text"}, '"a~b"')


def test_a_lone_surrogate_counts_as_one_character(validator):
    assert validator.objections('{"maxLength": 1}', [r'"\ud800"', r'"\ud800a"']) == [None, "#/maxLength"]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"^([a-zA-Z0-9]+[-_]?)*\.md$", "a" * 5000, False),
        (r"^([a-zA-Z0-9]+[-_]?)*\.md$", "read-me.md", True),
        (r"^(?!x)(a*)*(a*)*\1b$", "a" * 60, False),
        ("^a$", "a\n", False),
        ("^.$", "\ud800", True),
        ("(", "anything", True),
    ],
    ids=range(6),
)
def test_matching_ends_whatever_the_pattern(pattern, text, expected):
    assert matches(pattern, text) is expected
