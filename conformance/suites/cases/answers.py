"""Checks how each tool handles errors and odd replies.

The mock answers in data/answers.yaml go to every tool. data/refusals.yaml has the errors that GitHub gives on
one tool's endpoint only.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from conformance.contract.failures import MAX_MESSAGE
from conformance.contract.fixtures import json_reply
from conformance.contract.model import Params, Tool
from conformance.contract.predict import predict
from conformance.contract.steps import ReplyPoint
from conformance.core.cases import Case
from conformance.core.documents import read_document
from conformance.core.jsonvalue import Json, parse
from conformance.core.messages import STATUSES_WITHOUT_BODY, Answer, Kind, Reply
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.file_format import ExchangeEntry, answer_of
from conformance.suites.cases.tables import DATA, is_sampled


class AnswerEntry(ExchangeEntry):
    """A mock answer, with the failure that it must cause in every tool."""

    code: str | None = None
    kind: Kind | None = None
    message: str | None = None


class _AnswersFile(Struct, forbid_unknown_fields=True):
    failures: dict[str, AnswerEntry]
    bodies: dict[str, AnswerEntry]


ANSWERS = read_document(DATA / "answers.yaml", _AnswersFile)
_ENDPOINT_ERRORS = read_document(DATA / "refusals.yaml", dict[str, list[list[Json]]])
_FAILURES = {label: answer_of(entry) for label, entry in ANSWERS.failures.items()}
_BODIES = {label: answer_of(entry) for label, entry in ANSWERS.bodies.items()}
COMMON_ANSWERS = _FAILURES | _BODIES
_NEXT_PAGE = {"link": '<https://api.github.com/repositories/1/issues?page=2>; rel="next"'}
_ODD_VALUES = parse(cast(Reply, _BODIES["odd-values"]).body)
# This list is over 64 KiB, and has more items than a default page.
LONG_LIST = [_ODD_VALUES | {"body": "x" * 70_000}, *[{"id": 1}] * 31]
_LONG_BODY = json_reply(LONG_LIST, malformed=True)

_MESSAGES = {
    "at-the-limit": "x" * MAX_MESSAGE,
    "over-the-limit": "x" * MAX_MESSAGE + "y",
    "astral-characters": "😀" * (MAX_MESSAGE + 1),
    "trimmed-before-the-cut": " " * MAX_MESSAGE + "x" * MAX_MESSAGE,
    "space-at-the-cut": "x" * (MAX_MESSAGE - 1) + " y",
}
"""Messages for a 401, on both sides of the length at which a guest must cut them."""

Vary = Callable[[Reply], Answer]
_VARIANTS: dict[str, Vary] = {
    "202": lambda usual: replace(usual, status=202, malformed=usual.status != 202),
    "next-page-link": lambda usual: replace(usual, headers=usual.headers | _NEXT_PAGE),
    "no-headers": lambda usual: replace(usual, headers={}),
    "long-body": lambda usual: _LONG_BODY,
    "401-long-message": lambda usual: json_reply({"message": f" {'x' * MAX_MESSAGE}y"}, 401),
}


def answer_checks(tool: Tool) -> Iterator[Check]:
    for label in (*COMMON_ANSWERS, *_VARIANTS):
        area = "failures" if label in _FAILURES else "replies"
        vary = _VARIANTS.get(label) or partial(_fixed_answer, COMMON_ANSWERS[label])
        for point in tool.reply_points:
            id = f"{area}/{tool.name}/{label}{point.suffix}"
            yield CaseCheck(id, tool.name, partial(_case_with_varied_reply, id, point, vary))
    if tool.canonical in _ENDPOINT_ERRORS:
        yield CaseCheck(f"failures/{tool.name}/own-errors", tool.name, partial(_endpoint_error_cases, tool))
    if is_sampled(tool, "over-1-MiB"):
        yield CaseCheck(f"replies/{tool.name}/over-1-MiB", tool.name, partial(_over_a_mebibyte, tool))
    if is_sampled(tool, "every-status"):
        yield CaseCheck(f"failures/{tool.name}/every-status", tool.name, partial(_every_status, tool))
    if is_sampled(tool, "message-lengths"):
        for label, message in _MESSAGES.items():
            id, reply = f"failures/{tool.name}/401/{label}", json_reply({"message": message}, 401)
            yield CaseCheck(id, tool.name, partial(case_with_answer, id, tool.main_reply_point, reply))


def case_with_answer(id: str, point: ReplyPoint, answer: Answer, params: Params | None = None) -> Case:
    """The case in which this point gets this answer, and every other request gets its usual reply."""
    tool = point.step.tool
    return predict(id, tool, (params or tool.smallest) | point.params, point.answers(answer))


def _case_with_varied_reply(id: str, point: ReplyPoint, vary: Vary) -> Case:
    return case_with_answer(id, point, vary(point.step.usual_reply))


def _fixed_answer(answer: Answer, usual: Reply) -> Answer:
    return answer


def error_reply(status: int, *parts: Json) -> Reply:
    body = dict(zip(("message", "errors"), parts, strict=False))
    return json_reply(body | {"documentation_url": "https://docs.github.com/rest"}, status)


def endpoint_errors(tool: Tool) -> list[Reply]:
    """The errors that are particular to this tool's endpoint."""
    return [error_reply(*entry) for entry in _ENDPOINT_ERRORS.get(tool.canonical, ())]


def _endpoint_error_cases(tool: Tool) -> Iterator[Case]:
    """The smallest and the maximal call get each error. A write also gets it with each value of an enum."""
    fields = tool.fields.items() if tool.access == "write" else ()
    # The maximal call already has the last value of each enum.
    choices = [tool.maximal | {name: value} for name, field in fields for value in field.values[:-1]]
    for reply in endpoint_errors(tool):
        for point, params in product(tool.reply_points, (tool.smallest, tool.maximal, *choices)):
            yield case_with_answer(f"failures/{tool.name}/own-errors{point.suffix}", point, reply, params)


def _over_a_mebibyte(tool: Tool) -> Iterator[Case]:
    reply = json_reply([{"body": "x" * (1 << 20)}], malformed=tool.reply != "text")
    yield case_with_answer(f"replies/{tool.name}/over-1-MiB", tool.main_reply_point, reply)


def _every_status(tool: Tool) -> Iterator[Case]:
    for status in (
        199,
        *range(200, 209),
        226,
        299,
        *range(300, 309),
        *range(400, 452),
        *range(500, 512),
        599,
    ):
        # GitHub's description does not allow this error body with a success, most redirects or a 422.
        malformed = status == 422 or (status < 400 and status != 301)
        reply = json_reply({"message": "Validation Failed", "errors": ["a"]}, status, malformed=malformed)
        if status in STATUSES_WITHOUT_BODY:
            reply = replace(reply, body=b"")
        yield case_with_answer(f"failures/{tool.name}/{status}", tool.main_reply_point, reply)
