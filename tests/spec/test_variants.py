"""The replies that the offline suite serves, measured against GitHub's descriptions.

The measure reads the descriptions themselves, and shares no code with the index or with Shape.
"""

import gzip
import json
import re
from collections import Counter
from functools import cache
from pathlib import Path

import graphql
import pytest

from conformance.core.cases import ExpectedFailure, ExpectedSuccess
from conformance.core.jsonvalue import dump
from conformance.core.messages import Reply
from conformance.descriptions import DATA
from conformance.descriptions.graphql_api import pinned_schema
from conformance.engine.trials import case_for
from conformance.suites.properties.answers import described_bodies
from conformance.suites.replies import reply_checks
from conformance.suites.replies.samples import ReplySamples
from tests.built_in import CONTRACT, TOOLS
from tests.spec import graphql_schema, openapi, write_index, write_payloads

pytestmark = [pytest.mark.recorded, pytest.mark.xdist_group("spec-variants")]

DOCS = (Path(__file__).parents[2] / "docs/github-spec.md").read_text(encoding="utf-8")
JSON_TYPES = {"object": dict, "array": list, "string": str, "integer": int, "number": (int, float)}


def graphql_as_schema(kind, selections):
    inner = graphql.get_nullable_type(kind)
    if graphql.is_list_type(inner):
        schema = {"type": "array", "items": graphql_as_schema(inner.of_type, selections)}
    elif selections:
        fields = {
            each.name.value: graphql_as_schema(inner.fields[each.name.value].type, each.selection_set)
            for each in selections.selections
        }
        schema = {"type": "object", "properties": fields, "required": list(fields)}
    else:
        schema = {"type": "boolean" if inner.name == "Boolean" else "string"}
    return schema | {"nullable": inner is kind}


def schemas_for(request):
    """By status."""
    if request.path != "/graphql":
        return openapi.success_schemas(openapi.operation_for(request.method, request.path))
    [operation] = graphql.parse(request.body["query"]).definitions
    root = graphql.GraphQLNonNull(pinned_schema().get_root_type(operation.operation))
    data = graphql_as_schema(root, operation.selection_set)
    return {"200": {"type": "object", "properties": {"data": data}, "required": ["data"]}}


def branches_of(schema):
    return schema.get("oneOf") or schema.get("anyOf") or ()


def allowed(schema, where=""):
    """Each variant as (place, kind, which)."""
    schema = openapi.resolve(schema)
    if schema.get("nullable"):
        yield where, "null", None
    yield from ((where, "enum value", value) for value in schema.get("enum", ()) if value is not None)
    if schema.get("type") == "boolean":
        yield from ((where, "boolean", value) for value in (True, False))
    if "items" in schema:
        yield where, "empty list", None
        yield from allowed(schema["items"], f"{where}[]")
    for key, field in schema.get("properties", {}).items():
        if key not in schema.get("required", ()):
            yield f"{where}.{key}", "absent field", None
        yield from allowed(field, f"{where}.{key}")
    for part in schema.get("allOf", ()):
        yield from allowed(part, where)
    for number, branch in enumerate(branches_of(schema)):
        yield where, "branch", number
        yield from allowed(branch, f"{where}<{number}>")


def is_of(branch, value):
    if not isinstance(value, JSON_TYPES[branch["type"]]):
        return False
    tags = {key: field["enum"] for key, field in branch.get("properties", {}).items() if "enum" in field}
    return not isinstance(value, dict) or (
        value.keys() >= set(branch.get("required", ()))
        and all(value.get(key, values[0]) in values for key, values in tags.items())
        and (branch.get("additionalProperties", True) or value.keys() <= branch["properties"].keys())
    )


def shown(schema, value, where=""):
    """The variants that one value shows."""
    schema = openapi.resolve(schema)
    if value is None:
        yield where, "null", None
        return
    if isinstance(value, bool) or "enum" in schema:
        yield where, "boolean" if isinstance(value, bool) else "enum value", value
    if "items" in schema:
        yield from [(where, "empty list", None)] if value == [] else ()
        for item in value:
            yield from shown(schema["items"], item, f"{where}[]")
    for key, field in schema.get("properties", {}).items():
        inner = f"{where}.{key}"
        yield from shown(field, value[key], inner) if key in value else [(inner, "absent field", None)]
    for part in schema.get("allOf", ()):
        yield from shown(part, value, where)
    for number, branch in enumerate(map(openapi.resolve, branches_of(schema))):
        if is_of(branch, value):
            yield where, "branch", number
            yield from shown(branch, value, f"{where}<{number}>")


def turn_of(check, case):
    return case.exchanges[1 if check.id.endswith(("/creation", "/second-page")) else 0]


@cache
def measured(name):
    """For each request of the tool: what is allowed, what the guest must hand on, and what it may fail on."""
    turns = []
    for check in reply_checks(TOOLS[name]):
        if check.id.split("/")[2] != "described":
            continue
        cases = list(check.cases())
        schemas = schemas_for(turn_of(check, cases[0]).request)
        wanted = {each for schema in schemas.values() for each in allowed(schema)}
        wanted |= {("", "status", status) for status in schemas}
        served, failing = set(), []
        for case in cases:
            reply = turn_of(check, case).answer
            assert not reply.malformed
            body, status = json.loads(reply.body), str(reply.status)
            variants = {*shown(schemas[status], body), ("", "status", status)}
            if isinstance(case.outcome, ExpectedFailure):
                assert case.outcome.may_succeed, case.id
                failing.append(variants)
            elif name == "list_issues":
                # The scan drops a pull request, so only the field that marks it can show.
                issues = [item for item in body if "pull_request" not in item]
                served |= {each for each in variants if each[0].startswith("[].pull_request") or not each[0]}
                served |= set(shown(schemas[status], issues)) if issues else set()
            else:
                served |= variants
        # A reply that fails counts for one variant alone.
        assert all(len(variants - served) == 1 for variants in failing)
        turns.append((wanted, served, set().union(*failing) - served))
    return turns


ANSWERED_IN_JSON = [name for name, tool in TOOLS.items() if tool.access != "local" and tool.reply != "text"]


def test_the_table_of_payloads_is_fresh():
    stored = write_payloads.TABLE_FILE.read_text(encoding="utf-8")
    assert stored == write_payloads.table_text(), "run python -m tests.spec.write_payloads"


def test_the_index_that_ships_is_current():
    expected = write_index.contents()
    assert set(DATA.iterdir()) == {*expected, DATA / "README.md"}
    for path, content in expected.items():
        stored = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        is_current = stored == content  # A diff of megabytes would take minutes.
        assert is_current, f"{path.name} is out of date; run python -m tests.spec.write_index"


@pytest.mark.parametrize("name", ANSWERED_IN_JSON)
def test_each_request_of_a_tool_is_served_every_variant(name):
    assert len(measured(name)) == len(TOOLS[name].reply_points)
    for wanted, served, failing in measured(name):
        assert sorted(wanted - served - failing, key=str) == []


def test_the_docs_give_the_figures():
    kinds = Counter(
        kind for name in ANSWERED_IN_JSON for wanted, _, _ in measured(name) for _, kind, _ in wanted
    )
    order = ("null", "absent field", "enum value", "boolean", "empty list", "branch", "status")
    assert f"| {' | '.join(f'{count:,}' for count in (*map(kinds.get, order), kinds.total()))} |" in DOCS


def test_the_docs_list_each_allowed_reply_that_the_contract_fails():
    derived = {
        (TOOLS[name].canonical, where.rpartition(".")[2], kind)
        for name in ANSWERED_IN_JSON
        for _, _, failing in measured(name)
        for where, kind, _ in failing
    }
    section = DOCS.partition("## Where a guest may succeed")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)`.*?\|(.*)\|$", section, re.MULTILINE)
    assert derived
    assert derived == {(tool, key, "null") for tool, keys in rows for key in re.findall(r"`(\w+)`", keys)}


@pytest.mark.parametrize(
    "name", ["get_file_content", "get_workflow_run_jobs", "search_issues", "resolve_review_thread"]
)
def test_properties_draw_replies_that_the_description_allows(name):
    samples, bodies = ReplySamples(CONTRACT.tools[name]), set()
    request = case_for("id", samples.tool, samples.call(samples.maximal)).exchanges[0].request

    for body in described_bodies(samples).examples("test", 25):
        bodies.add(dump(body))
        reply, outcome = (
            Reply(200, dump(body).encode()),
            case_for("id", samples.tool, samples.call(body)).outcome,
        )
        if request.path == "/graphql":
            assert graphql_schema.reply_problems(request, reply) == []
        else:
            assert openapi.reply_problems(openapi.operation_for("GET", request.path), reply) == []
        assert isinstance(outcome, ExpectedSuccess) or outcome.may_succeed

    assert len(bodies) > 5
