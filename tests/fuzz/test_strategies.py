"""The strategies and the model state the rules twice. Where they agree, the contract's promises must hold."""

from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pytest

from conformance.contract import load
from conformance.contract.params import validate_params
from conformance.core.cases import ExpectedSuccess, Latitude
from conformance.core.jsonvalue import parse
from conformance.engine.trials import case_for
from conformance.suites.behaviours.issue_scan import feed_calls
from conformance.suites.properties import strategies as st
from conformance.suites.properties.calls import slot_calls, whole_calls
from conformance.suites.properties.catalogue import rule_of, ruled_slots
from tests.built_in import TOOLS, properties, slots_of

SLOTS = [slot for tool in TOOLS.values() for slot in ruled_slots(tool)]
ONE_OF_EACH_KIND = {(rule_of(slot), slot.field.form, slot.field.max): slot for slot in SLOTS}.values()


def drawn(strategy, tool, examples):
    """The cases of each example."""
    found = strategy.examples("test", examples)
    assert found
    return [[case_for("id", tool, call) for call in calls] for calls in found]


def test_every_field_has_a_property_unless_it_has_no_rule():
    ids = {prop.id for prop in properties(0, 1)}
    without = [
        slot for name in TOOLS for slot in slots_of(name) if f"properties/{name}/{slot.name}" not in ids
    ]
    assert {slot.field.type for slot in without} == {"boolean", "object", "headers", "any"}


@pytest.mark.parametrize("slot", ONE_OF_EACH_KIND, ids=lambda slot: f"{slot.tool.name}/{slot.name}")
def test_a_valid_value_is_accepted_and_a_spoiled_one_makes_no_request(slot):
    for valid, spoiled, _ in drawn(slot_calls(slot), slot.tool, 60):
        assert not valid.rejects, valid.params
        assert valid.latitude is Latitude.EXACT, valid.params
        assert spoiled.rejects, spoiled.params[:300]


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_whole_valid_call_is_accepted(tool):
    for valid, _ in drawn(whole_calls(tool), tool, 10):
        assert not valid.rejects, valid.params
        assert validate_params(tool, valid.params).schema != "forbids", valid.params


@pytest.mark.parametrize(
    ("tool", "field", "prefix", "suffix"),
    [
        ("get_repo", "repo", "/repos/octo-org/", ""),
        ("get_file_content", "path", "/repos/octo-org/Hello_World.js/contents/", ""),
        ("get_combined_status", "ref", "/repos/octo-org/Hello_World.js/commits/", "/status"),
        ("remove_issue_label", "name", "/repos/octo-org/Hello_World.js/issues/17/labels/", ""),
        (
            "trigger_workflow",
            "workflow_id",
            "/repos/octo-org/Hello_World.js/actions/workflows/",
            "/dispatches",
        ),
    ],
)
def test_no_accepted_value_leaves_its_endpoint(tool, field, prefix, suffix):
    (slot,) = [slot for slot in slots_of(tool) if slot.name == field]
    for case in (
        case for trial in drawn(slot_calls(slot), slot.tool, 150) for case in trial if not case.rejects
    ):
        path = case.exchanges[0].request.path
        inner = path[len(prefix) : len(path) - len(suffix)]
        assert (prefix + inner + suffix, unquote(inner)) == (path, parse(case.params)[field])
        assert not {"", ".", ".."} & set(inner.split("/"))
        assert not set(inner) & set("?#" if field == "path" else "?#/")


@pytest.mark.parametrize("field", ["author", "involves", "repository", "repo.right", "owner"])
def test_no_accepted_value_adds_a_qualifier(field):
    (slot,) = [slot for slot in slots_of("search_issues") if slot.name == field]
    for case in (
        case for trial in drawn(slot_calls(slot), slot.tool, 100) for case in trial if not case.rejects
    ):
        terms = case.exchanges[0].request.query["q"].removeprefix("crash in:title").split()
        qualifiers = [term.split(":")[0] for term in terms]
        assert len(set(qualifiers)) == len(terms) == "".join(terms).count(":"), terms
        assert set(qualifiers) <= {"repo", "author", "assignee", "involves", "state", "is"}
        assert not set("".join(terms)) & set('"()')


def test_the_pages_of_a_feed_partition_its_issues_or_hit_the_scan_limit():
    endings = set()
    for pages in drawn(feed_calls(TOOLS["list_issues"]), TOOLS["list_issues"], 150):
        limit = parse(pages[0].params)["limit"]
        answered = [page for page in pages if isinstance(page.outcome, ExpectedSuccess)]
        assert answered == pages[: len(answered)]
        outputs = [parse(page.outcome.output) for page in answered]
        served = [item for exchange in pages[-1].exchanges for item in parse(exchange.answer.body)]
        issues = [item for item in served if "pull_request" not in item]
        assert outputs == [issues[number * limit : (number + 1) * limit] for number in range(len(outputs))]
        assert all(len(output) == limit for output in outputs[:-1])
        for page in pages[len(answered) :]:
            assert page.outcome.errors[0].code == "github_issue_page_scan_limit"
            assert len(served) == 10 * limit
            assert len(issues) < parse(page.params)["page"] * limit
        endings.add(answered == pages)
    assert endings == {True, False}


ODD = load([Path(__file__).with_name("odd-contract.yaml")])
ODD_TOOLS = [ODD.tools["odd_read"], ODD.tools["odd_write"]]
ODD_SLOTS = [slot for tool in (*ODD_TOOLS, ODD.tools["create_pr_review"]) for slot in ruled_slots(tool)]


@pytest.mark.parametrize(
    "slot",
    ODD_SLOTS,
    ids=lambda slot: f"{slot.tool.name}/{slot.name}",
)
def test_a_forks_odd_field_gets_valid_and_spoiled_values_too(slot):
    trials = drawn(slot_calls(slot), slot.tool, 25)
    for valid, spoiled, _ in trials:
        assert (valid.rejects, valid.latitude) == (False, Latitude.EXACT), valid.params[:600]
        assert spoiled.rejects, spoiled.params[:300]


@pytest.mark.parametrize("tool", ODD_TOOLS, ids=lambda tool: tool.name)
def test_a_forks_odd_tool_gets_whole_valid_calls(tool):
    calls = [valid for valid, _ in drawn(whole_calls(tool), tool, 40)]
    assert {(call.rejects, call.latitude) for call in calls} == {(False, Latitude.EXACT)}
    assert len({parse(call.params)["short"] for call in calls}) > 5


def test_the_inputs_depend_on_the_seed_alone():
    numbers = st.integers(0, 10**6)
    assert numbers.examples("seed", 300) == numbers.examples("seed", 300) != numbers.examples("another", 300)


def test_each_of_three_alternatives_is_as_likely():
    counts = Counter((st.just("a") | st.just("b") | st.just("c")).examples("seed", 900))
    assert all(250 < counts[letter] < 350 for letter in "abc")


def test_drawn_values_keep_to_their_bounds_and_reach_both_small_and_large_ones():
    strategy = st.tuples(st.integers(1, 2**64), st.floats(0.5, 2), st.binary(min_size=1, max_size=3))
    integers, floats, blobs = zip(*strategy.examples("seed", 200), strict=True)
    assert {1, 2**64} <= set(integers)
    assert any(2 < each < 100 for each in integers)
    assert (min(floats), max(floats), set(map(len, blobs))) == (0.5, 2, {1, 2, 3})
