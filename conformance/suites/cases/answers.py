"""Gives every tool the answers of data/answers.yaml, and its own errors from data/refusals.yaml."""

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
from conformance.contract.steps import Stage
from conformance.core.cases import Case
from conformance.core.documents import read_document
from conformance.core.jsonvalue import Json, parse
from conformance.core.messages import Answer, Kind, Reply
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.file_format import ExchangeEntry, answer_of
from conformance.suites.cases.tables import DATA, is_sampled


class AnswerEntry(ExchangeEntry):
    """An answer, and the failure that the contract makes of it whatever the tool."""

    code: str | None = None
    kind: Kind | None = None
    message: str | None = None


class _AnswersFile(Struct, forbid_unknown_fields=True):
    failures: dict[str, AnswerEntry]
    bodies: dict[str, AnswerEntry]


ANSWERS = read_document(DATA / "answers.yaml", _AnswersFile)
_REFUSALS = read_document(DATA / "refusals.yaml", dict[str, list[list[Json]]])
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
        vary = _VARIANTS.get(label) or partial(_instead_of_the_usual, COMMON_ANSWERS[label])
        for stage in tool.stages:
            id = f"{area}/{tool.name}/{label}{stage.suffix}"
            yield CaseCheck(id, tool.name, partial(_varied, id, stage, vary))
    if tool.canonical in _REFUSALS:
        yield CaseCheck(f"failures/{tool.name}/own-errors", tool.name, partial(_own_errors, tool))
    if is_sampled(tool, "over-1-MiB"):
        yield CaseCheck(f"replies/{tool.name}/over-1-MiB", tool.name, partial(_over_a_mebibyte, tool))
    if is_sampled(tool, "every-status"):
        yield CaseCheck(f"failures/{tool.name}/every-status", tool.name, partial(_every_status, tool))
    if is_sampled(tool, "message-lengths"):
        for label, message in _MESSAGES.items():
            id, reply = f"failures/{tool.name}/401/{label}", json_reply({"message": message}, 401)
            yield CaseCheck(id, tool.name, partial(answered, id, tool.main_stage, reply))


def answered(id: str, stage: Stage, answer: Answer, params: Params | None = None) -> Case:
    """The case in which this stage gets this answer, and every other request gets its usual reply."""
    tool = stage.step.tool
    return predict(id, tool, (params or tool.smallest) | stage.params, stage.answers(answer))


def _varied(id: str, stage: Stage, vary: Vary) -> Case:
    return answered(id, stage, vary(stage.step.usual_reply))


def _instead_of_the_usual(answer: Answer, usual: Reply) -> Answer:
    return answer


def error_reply(status: int, *parts: Json) -> Reply:
    body = dict(zip(("message", "errors"), parts, strict=False))
    return json_reply(body | {"documentation_url": "https://docs.github.com/rest"}, status)


def own_errors(tool: Tool) -> list[Reply]:
    """The errors that are particular to this tool's endpoint."""
    return [error_reply(*entry) for entry in _REFUSALS.get(tool.canonical, ())]


def _own_errors(tool: Tool) -> Iterator[Case]:
    """The smallest and the maximal call get each error. A write also gets it with each value of an enum."""
    fields = tool.fields.items() if tool.access == "write" else ()
    choices = [tool.maximal | {name: value} for name, field in fields for value in field.values[:-1]]
    for reply in own_errors(tool):
        for stage, params in product(tool.stages, (tool.smallest, tool.maximal, *choices)):
            yield answered(f"failures/{tool.name}/own-errors{stage.suffix}", stage, reply, params)


def _over_a_mebibyte(tool: Tool) -> Iterator[Case]:
    reply = json_reply([{"body": "x" * (1 << 20)}], malformed=tool.reply != "text")
    yield answered(f"replies/{tool.name}/over-1-MiB", tool.main_stage, reply)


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
        malformed = status == 422 or (status < 400 and status != 301)
        reply = json_reply({"message": "Validation Failed", "errors": ["a"]}, status, malformed=malformed)
        if status in (204, 205, 304):
            reply = replace(reply, body=b"")
        yield answered(f"failures/{tool.name}/{status}", tool.main_stage, reply)
