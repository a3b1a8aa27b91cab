"""A schema is judged by what it accepts and rejects: other words pass, and any other meaning fails."""

import json
from contextlib import closing

import pytest

from conformance.contract.requirements import package as req
from conformance.core.messages import Reply
from conformance.engine.checks import CaseCheck
from conformance.suites.package.schemas import input_schema
from conformance.targets.package import PackageTarget
from conformance.targets.package.contents import Package
from tests.built_in import CONTRACT, package_checks, predict
from tests.package.drafts import schema_path
from tests.package.schema_mutants import mutants

TOOLS = ("list_issues", "create_pr_review")


def subschemas(schema):
    """Those that describe a value: the root, its fields and their items, innermost first."""
    for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from subschemas(inner)
    yield schema


def without_annotations(schema):
    for each in subschemas(schema):
        for key in ("$schema", "title", "description", "default"):
            each.pop(key, None)


def through_refs(schema):
    schema["$defs"] = schema["properties"]
    schema["properties"] = {name: {"$ref": f"#/$defs/{name}"} for name in schema["$defs"]}


def exclusive_bounds(schema):
    for each in subschemas(schema):
        if "minimum" in each:
            each["exclusiveMinimum"] = each.pop("minimum") - 1
        if "maximum" in each:
            each["exclusiveMaximum"] = each.pop("maximum") + 1


def constants_for_enums(schema):
    for each in subschemas(schema):
        if "enum" in each:
            each["oneOf"] = [{"const": value} for value in each.pop("enum")]


def closed_by_unevaluated_properties(schema):
    schema["allOf"] = [{"properties": {name: field}} for name, field in schema.pop("properties").items()]
    schema["unevaluatedProperties"] = schema.pop("additionalProperties")


def closed_by_property_names(schema):
    del schema["additionalProperties"]
    schema["propertyNames"] = {"enum": list(schema["properties"])}


def doubly_negated(schema):
    schema["properties"] = {name: {"not": {"not": field}} for name, field in schema["properties"].items()}


def fields_reversed(schema):
    schema["properties"] = dict(reversed(schema["properties"].items()))


@pytest.mark.parametrize(
    "respell",
    [
        without_annotations,
        through_refs,
        exclusive_bounds,
        constants_for_enums,
        closed_by_unevaluated_properties,
        closed_by_property_names,
        doubly_negated,
        fields_reversed,
    ],
)
def test_a_schema_in_other_words_passes(draft, respell):
    before = json.dumps([draft.schema(tool) for tool in TOOLS])
    for tool in TOOLS:
        respell(draft.schema(tool))
    assert json.dumps([draft.schema(tool) for tool in TOOLS]) != before
    assert draft.findings() == []


@pytest.mark.parametrize(
    "words",
    [
        {"pattern": r"^[^\s/?#]+$", "not": {"pattern": r"\.\."}},
        {"pattern": r"^(?!.*\.\.)[^\s\/\?\#]+$"},
        {"pattern": r"^[^\p{White_Space}/?#]+$", "not": {"pattern": "[.]{2}"}},
        # It also rejects what the guest's rules would.
        {"pattern": r"^[^\p{Cc}\p{White_Space}/?#]+$", "not": {"pattern": r"\.\.|^\.$"}},
    ],
)
def test_a_name_pattern_in_other_words_passes(draft, words):
    draft.schema("get_repo")["properties"]["owner"] = {"type": "string", "maxLength": 100} | words
    assert draft.findings() == []


def test_a_schema_may_state_the_range_of_an_integer(draft):
    draft.field("get_issue", "issue_number")["maximum"] = 2**32 - 1
    assert draft.findings() == []


def test_a_schema_may_name_a_param_to_forbid_it(draft):
    draft.schema("get_repo")["properties"].update(action=False, token={"not": {}})
    assert draft.findings() == []


def test_a_finding_shows_the_smallest_input_and_the_keyword(draft):
    draft.field("list_repos", "limit")["maximum"] = 99
    [finding] = draft.findings()
    assert finding.differences[0].where == '{"limit":100}'
    assert finding.differences[0].actual == "rejected by #/properties/limit/maximum"


def test_the_suites_cases_are_tried_too(draft):
    draft.field("get_repo", "owner")["allOf"] = [{"not": {"const": "mine"}}]
    assert draft.findings() == []
    case = predict("own/get_repo/mine", "get_repo", {"owner": "mine", "repo": "r"}, [Reply()])
    target = PackageTarget(draft.folder, None, sandbox=False, timeout=30)
    [check] = (
        check for check in package_checks([CaseCheck.of(case)]) if check.id == "package/get_repo/input-schema"
    )
    with closing(target.open()) as session:
        assert [finding.requirement for finding in check.run(session)] == [req.SCHEMA_ACCEPTS]


@pytest.mark.parametrize("tool", ["add_issue_assignees", "list_repos", "handle_webhook"])
def test_each_constraint_that_is_dropped_or_moved_is_found(draft, validator, tool):
    draft.save()
    package, survivors = Package(draft.folder), []
    for change, schema in mutants(draft.schema(tool)):
        draft.write(schema_path(tool), json.dumps(schema))
        if not input_schema(package, validator, CONTRACT.tools[tool], (), CONTRACT):
            survivors.append(change)
    assert survivors == ([] if draft.schema(tool)["required"] else ["#/required dropped"])
