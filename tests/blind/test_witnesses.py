"""Each fault differs from the reference on its witness, and not on input that is none of its concern."""

import json
from urllib.parse import parse_qsl

import pytest

from reference_impl.guest import guest
from tests.blind.base import DOCS, answer, parse
from tests.blind.score import FAULTS, SETS

each_fault = pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
ODD_VALUES = [None, True, 0, -1, 1.5, "", "\ud800", [], [None], {}, {"a": []}]


def call(subject, tool, params, answers):
    """The requests and the outcome of one call, less the spelling of their JSON and queries."""
    requests, left = [], list(answers)

    def http(request):
        path, _, query = request["url"].partition("?")
        pairs = sorted(parse_qsl(query, keep_blank_values=True))
        requests.append((request["method"], path, pairs, request["headers"], parse(request["body"])))
        return left.pop(0) if left else answer(b"", 500)

    outcome = subject.execute(params, json.dumps({"capability_id": f"github.{tool}"}), http)
    return requests, {**outcome, "output": parse(outcome.get("output"))}


def play(subject, witness):
    return [call(subject, tool, json.dumps(params), answers) for tool, params, answers in witness]


@each_fault
def test_the_witness_shows_the_fault(fault):
    assert play(fault(), fault.witness) != play(guest, fault.witness)


@each_fault
def test_a_new_instance_starts_afresh(fault):
    assert play(fault(), fault.witness) == play(fault(), fault.witness)


@each_fault
def test_malformed_params_are_left_to_the_reference(fault):
    for tool, params, answers in fault.witness:
        for raw in ["", "{", "null", "[]", '"a"', "[" * 5000, json.dumps({**params, "unknown": 1})]:
            assert call(fault(), tool, raw, answers) == call(guest, tool, raw, answers)


@each_fault
def test_odd_values_and_replies_crash_nothing(fault):
    lost = {"type": "http_failure", "kind": "client", "code": None, "message": None, "request_sent": True}
    odd_replies = [lost, answer(b"", 204), answer(b"\xff"), answer(b"<p>", 422), *map(answer, ODD_VALUES)]
    for tool, params, answers in fault.witness:
        for value in ODD_VALUES:
            for key in params:
                call(fault(), tool, json.dumps({**params, key: value}), answers)
        for reply in odd_replies:
            call(fault(), tool, json.dumps(params), [reply])


@each_fault
def test_the_form(fault):
    assert FAULTS[fault.__name__] is fault
    assert len(fault.__doc__.splitlines()) == 1
    assert fault.source == DOCS or fault.source.startswith("https://github.com/")
    assert (fault().schema(), fault().description()) == (guest.schema(), guest.description())


def test_the_sets_share_no_name():
    assert [*map(len, SETS.values()), len(FAULTS)] == [80, 70, 64, 214]


def spoiled(value):
    """Copies of a JSON value with one part, at any depth, odd or absent."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key, part in value.items():
            yield {name: kept for name, kept in value.items() if name != key}
            yield from ({**value, key: odd} for odd in spoiled(part))
    elif isinstance(value, list):
        for at, part in enumerate(value[:2]):
            yield from ([*value[:at], odd, *value[at + 1 :]] for odd in spoiled(part))


@pytest.mark.parametrize("fault", SETS["second"].values(), ids=SETS["second"])
def test_odd_inner_values_crash_nothing(fault):
    for step, (tool, params, answers) in enumerate(fault.witness):
        variants = [(tool, odd, answers) for odd in spoiled(params)]
        for at, reply in enumerate(answers):
            for odd in spoiled(parse(reply["body"])):
                variants.append(
                    (tool, params, [*answers[:at], answer(odd, reply["status"]), *answers[at + 1 :]])
                )
        for variant in variants:
            play(fault(), [*fault.witness[:step], variant, *fault.witness[step + 1 :]])
