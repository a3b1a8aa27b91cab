"""The verdicts written out in the data files against the model in contract/: two readings of one contract."""

from collections import Counter

import pytest
from msgspec import UNSET

from conformance.core.cases import ExpectedSuccess, Latitude
from conformance.core.documents import read_document
from conformance.core.jsonvalue import NOT_JSON, parse
from conformance.suites.cases.answers import ANSWERS
from conformance.suites.cases.file_format import CaseFile, answer_of
from conformance.suites.cases.literal import LITERAL_FILES
from conformance.suites.cases.values import PROBES
from tests.built_in import TOOLS, case_of, predict, predicted, slots_of

SLOTS = [slot for name in TOOLS for slot in slots_of(name)]


def single_calls(file):
    return [entry for entry in read_document(file, CaseFile).cases if not entry.steps]


def meaning(outcome):
    if not isinstance(outcome, ExpectedSuccess):
        return outcome
    return outcome.output if parse(outcome.output) is NOT_JSON else parse(outcome.output)


@pytest.mark.parametrize("file", LITERAL_FILES, ids=lambda file: file.name)
def test_literal_cases_agree_with_the_model(file):
    for entry in single_calls(file):
        stated, derived = case_of(entry.id, entry), predicted(entry.id, entry)
        assert stated.exchanges == derived.exchanges, entry.id
        assert meaning(stated.outcome) == meaning(derived.outcome), entry.id
        assert stated.latitude == derived.latitude, entry.id


@pytest.mark.parametrize("file", LITERAL_FILES, ids=lambda file: file.name)
def test_a_literal_rejection_of_a_tools_params_has_a_twin(file):
    for entry in single_calls(file):
        if case_of(entry.id, entry).rejects and entry.tool is not UNSET:
            assert entry.twin is not UNSET, entry.id


@pytest.mark.parametrize("kind", PROBES)
def test_the_values_of_each_rule_get_their_verdict(kind):
    slots = [slot for slot in SLOTS if slot.kind == kind]
    assert slots
    for slot in slots:
        for probes in PROBES[kind]:
            for label, value in probes.labelled().items():
                case = slot.case("rules", label, value)
                verdict = (
                    "reject" if case.rejects else "accept" if case.latitude is Latitude.EXACT else "either"
                )
                assert label in getattr(probes, verdict), case.id


def test_no_label_hides_another():
    for kind, tables in PROBES.items():
        labels = Counter(
            label
            for probes in tables
            for part in (probes.accept, probes.either, probes.reject)
            for label in part
        )
        assert [label for label, count in labels.items() if count > 1] == [], kind


@pytest.mark.parametrize("label", ANSWERS.failures)
def test_each_failure_gets_its_code_and_kind(label):
    entry = ANSWERS.failures[label]
    for tool in TOOLS.values():
        if tool.access != "local":
            outcome = predict("id", tool, tool.smallest, [answer_of(entry)]).outcome
            found = [(fault.code, fault.kinds, outcome.message) for fault in outcome.errors]
            assert found == [(entry.code, (entry.kind,), entry.message)], tool.name


@pytest.mark.parametrize(
    ("params", "codes"),
    [
        ({"page": 0}, {"invalid_page", "invalid_query_empty"}),
        ({"query": 7}, {"invalid_parameters"}),
        (
            {"query": "a", "author": "a b", "order": "up"},
            {"invalid_author", "Invalid order: must be 'asc' or 'desc'"},
        ),
    ],
)
def test_any_fault_of_an_input_may_give_the_code(params, codes):
    assert {fault.code for fault in predict("id", "search_issues", params, []).outcome.errors} == codes
