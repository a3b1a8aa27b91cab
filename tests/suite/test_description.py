"""`schema()` is judged by what its 49 schemas accept."""

import json
from types import SimpleNamespace

import pytest

from conformance.core.messages import Description
from reference_impl.guest import guest
from tests.built_in import DescriptionCheck


def differences_after(change):
    schema = json.loads(guest.schema())
    change(schema, {option["title"].removeprefix("github."): option for option in schema["oneOf"]})
    described = SimpleNamespace(describe=lambda: Description(json.dumps(schema), "Tools"))
    findings = DescriptionCheck().run(SimpleNamespace(guest=described))
    return [difference for finding in findings for difference in finding.differences]


def test_each_flawed_schema_is_named():
    def spoil(schema, options):
        del options["get_repo"]["required"]
        del options["get_job_logs"]["additionalProperties"]
        del options["create_repo"]["properties"]["private"]["type"]
        del options["create_issue"]["properties"]["labels"]["items"]
        del options["fork_repo"]["properties"]["name"]
        options["update_issue"]["properties"]["body"]["type"] = "string"
        options["unresolve_review_thread"]["properties"]["thread_id"]["maxLength"] = 100

    named = [difference.where.split(" of ")[1].split(",")[0] for difference in differences_after(spoil)]
    assert named == [
        "get_repo", "create_repo", "create_issue", "update_issue", "unresolve_review_thread", "get_job_logs",
        "fork_repo",
    ]  # fmt: skip


def test_order_names_and_references_are_free():
    def respell(schema, options):
        schema["$defs"] = {"a": options["get_repo"], "owner": options["get_issue"]["properties"]["owner"]}
        schema["oneOf"][schema["oneOf"].index(options["get_repo"])] = {"$ref": "#/$defs/a"}
        options["get_issue"]["properties"]["owner"] = {"$ref": "#/$defs/owner"}
        schema["oneOf"].reverse()
        for option in options.values():
            del option["title"], option["description"], option["$schema"]

    assert differences_after(respell) == []


@pytest.mark.parametrize("keyword", [{"type": "text"}, {"$ref": "https://127.0.0.1:9/a.json"}])
def test_a_schema_that_cannot_be_applied_is_a_finding(keyword):
    (difference,) = differences_after(lambda schema, options: options["get_repo"].update(keyword))
    assert (difference.where, difference.expected) == ("schema of get_repo", "a valid schema")
