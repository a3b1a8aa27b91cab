"""Checks for a tool whose requests depend on earlier replies, or on the value of an enum."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from msgspec.structs import replace

from conformance.contract.model import Tool
from conformance.contract.steps import Capture, ReplyPoint
from conformance.core.cases import Case
from conformance.core.jsonvalue import ABSENT, Json, dump, parse, with_value
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.answers import COMMON_ANSWERS, case_with_answer

_WRONG_TYPES: list[Json] = [ABSENT, None, True, 1.5, [], {}]
_CAPTURED_VALUES: dict[str, list[Json]] = {
    "string": [*_WRONG_TYPES, 7, "", ".", "..", "../a", "a/b?c=d&e#f", "%2F é+😀", " A ", '"{owner}\\'],
    "integer": [*_WRONG_TYPES, "7", 0, 2**31, 2**53 + 1],
}


def step_checks(tool: Tool) -> Iterator[Check]:
    for point in tool.reply_points:
        for name, capture in point.step.takes.items():
            id = f"replies/{tool.name}/taken-{name}{point.suffix}"
            yield CaseCheck(id, tool.name, partial(_odd_captured_values, id, point, capture))
        if point.step.entry.chosen_by:
            id = f"failures/{tool.name}/each-choice{point.suffix}"
            yield CaseCheck(id, tool.name, partial(_answers_for_each_choice, id, point))


def _odd_captured_values(id: str, point: ReplyPoint, capture: Capture) -> Iterator[Case]:
    """Yields cases in which a captured value is missing, mistyped or odd, or an object around it is."""
    usual = point.step.usual_reply
    changes = [(capture.place, value) for value in _CAPTURED_VALUES[capture.type]]
    changes += product((capture.place[:depth] for depth in range(1, len(capture.place))), _WRONG_TYPES)
    for place, value in changes:
        body = dump(with_value(parse(usual.body), place, value)).encode()
        yield case_with_answer(id, point, replace(usual, body=body, source="", malformed=True))


def _answers_for_each_choice(id: str, point: ReplyPoint) -> Iterator[Case]:
    """Gives the common errors and odd replies to each request that the smallest call does not make."""
    step = point.step
    for request, answer in product(step.requests, COMMON_ANSWERS.values()):
        if request is not step.smallest_request:
            yield case_with_answer(id, point, answer, step.tool.params_for(request))
