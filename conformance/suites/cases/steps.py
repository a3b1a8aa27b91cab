"""Checks for a tool whose requests depend on earlier replies, or on the value of an enum."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from msgspec.structs import replace

from conformance.contract.model import Tool
from conformance.contract.steps import Stage, Taken
from conformance.core.cases import Case
from conformance.core.jsonvalue import ABSENT, Json, dump, parse, with_value
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.answers import COMMON_ANSWERS, answered

_WRONG_TYPES: list[Json] = [ABSENT, None, True, 1.5, [], {}]
_TAKEN_VALUES: dict[str, list[Json]] = {
    "string": [*_WRONG_TYPES, 7, "", ".", "..", "../a", "a/b?c=d&e#f", "%2F é+😀", " A ", '"{owner}\\'],
    "integer": [*_WRONG_TYPES, "7", 0, 2**31, 2**53 + 1],
}


def step_checks(tool: Tool) -> Iterator[Check]:
    for stage in tool.stages:
        for name, taken in stage.step.takes.items():
            id = f"replies/{tool.name}/taken-{name}{stage.suffix}"
            yield CaseCheck(id, tool.name, partial(_odd_taken_values, id, stage, taken))
        if stage.step.entry.chosen_by:
            id = f"failures/{tool.name}/each-choice{stage.suffix}"
            yield CaseCheck(id, tool.name, partial(_answers_for_each_choice, id, stage))


def _odd_taken_values(id: str, stage: Stage, taken: Taken) -> Iterator[Case]:
    """The value is missing, has a wrong type or needs encoding; or an object around it is unusable."""
    usual = stage.step.usual_reply
    changes = [(taken.place, value) for value in _TAKEN_VALUES[taken.type]]
    changes += product((taken.place[:depth] for depth in range(1, len(taken.place))), _WRONG_TYPES)
    for place, value in changes:
        body = dump(with_value(parse(usual.body), place, value)).encode()
        yield answered(id, stage, replace(usual, body=body, source="", malformed=True))


def _answers_for_each_choice(id: str, stage: Stage) -> Iterator[Case]:
    """Other checks give these answers only to the request that the smallest call makes."""
    step = stage.step
    for request, answer in product(step.requests, COMMON_ANSWERS.values()):
        if request is not step.smallest_request:
            yield answered(id, stage, answer, step.tool.params_for(request))
