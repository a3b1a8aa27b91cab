"""The answers of data/answers.yaml for every tool, and those of data/refusals.yaml for one."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from conformance.contract.fixtures import fixture, json_reply
from conformance.contract.model import Params, Tool
from conformance.contract.predict import predict
from conformance.contract.replies import MAX_MESSAGE
from conformance.core.cases import Case
from conformance.core.documents import read_document
from conformance.core.jsonvalue import Json, parse
from conformance.core.messages import Answer, Kind, Reply
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.file_format import ExchangeEntry, answer_of
from conformance.suites.cases.issue_pages import pull_request


class AnswerEntry(ExchangeEntry):
    """An answer, and the failure that the contract makes of it whatever the tool."""

    code: str | None = None
    kind: Kind | None = None
    message: str | None = None


class _AnswersFile(Struct, forbid_unknown_fields=True):
    failures: dict[str, AnswerEntry]
    bodies: dict[str, AnswerEntry]


ANSWERS = read_document(Path(__file__).parent / "data" / "answers.yaml", _AnswersFile)
_REFUSALS = read_document(Path(__file__).parent / "data" / "refusals.yaml", dict[str, list[list[Json]]])
_FAILURES = {label: answer_of(entry) for label, entry in ANSWERS.failures.items()}
_BODIES = {label: answer_of(entry) for label, entry in ANSWERS.bodies.items()}
_NEXT_PAGE = {"link": '<https://api.github.com/repositories/1/issues?page=2>; rel="next"'}
_ODD_VALUES = parse(cast(Reply, _BODIES["odd-values"]).body)
# Over 64 KiB, and with more items than a default page.
LONG_LIST = [_ODD_VALUES | {"body": "x" * 70_000}, *[{"id": 1}] * 31]
_LONG_BODY = json_reply(LONG_LIST, malformed=True)
_NO_MORE_PAGES = json_reply([])
_TURNS = {"branch_from_ref": ("/look-up", "/creation"), "issue_scan": ("", "/second-page")}

Vary = Callable[[Reply], Answer]
_VARIANTS: dict[str, Vary] = {
    "202": lambda usual: replace(usual, status=202, malformed=usual.status != 202),
    "next-page-link": lambda usual: replace(usual, headers=usual.headers | _NEXT_PAGE),
    "no-headers": lambda usual: replace(usual, headers={}),
    "long-body": lambda usual: _LONG_BODY,
    "401-long-message": lambda usual: json_reply({"message": f" {'x' * MAX_MESSAGE}y"}, 401),
}
_OF_LARGE_REPLIES = ("get_job_logs", "get_file_content", "get_pull_request_files", "list_issues")


def answer_checks(tool: Tool) -> Iterator[Check]:
    if tool.access == "local":
        return
    for label in (*_FAILURES, *_BODIES, *_VARIANTS):
        id = f"{'failures' if label in _FAILURES else 'replies'}/{tool.name}/{label}"
        vary = _VARIANTS.get(label) or partial(_in_its_place, _FAILURES.get(label) or _BODIES[label])
        for turn in turns_of(tool):
            yield CaseCheck(id + turn, tool.name, partial(answered, id + turn, tool, turn, vary))
    if tool.canonical in _REFUSALS:
        yield CaseCheck(f"failures/{tool.name}/own-errors", tool.name, partial(_own_errors, tool))
    if tool.name in _OF_LARGE_REPLIES:
        yield CaseCheck(f"replies/{tool.name}/over-1-MiB", tool.name, partial(_over_a_mebibyte, tool))
    if tool.name == "get_repo":
        yield CaseCheck(f"failures/{tool.name}/every-status", tool.name, partial(_every_status, tool))


def turns_of(tool: Tool) -> tuple[str, ...]:
    """The end of an id for each request of a call."""
    return _TURNS.get(tool.behaviour or "", ("",))


def answered(id: str, tool: Tool, turn: str, vary: Vary, params: Params | None = None) -> Case:
    """A call, by default the smallest, in which one request gets what `vary` makes of its usual reply."""
    params, usual = params or tool.smallest, tool.usual_reply
    match turn:
        case "/look-up":
            answers = [vary(fixture("get_ref")), usual]
        case "/creation":
            answers = [fixture("get_ref"), vary(usual)]
        case "/second-page":
            params, answers = params | {"limit": 1}, [json_reply([pull_request(1)]), vary(usual)]
        case _:
            answers = [vary(usual)]
    return predict(id, tool, params, [*answers, _NO_MORE_PAGES])


def _in_its_place(answer: Answer, usual: Reply) -> Answer:
    return answer


def error_reply(status: int, *parts: Json) -> Reply:
    body = dict(zip(("message", "errors"), parts, strict=False))
    return json_reply(body | {"documentation_url": "https://docs.github.com/rest"}, status)


def own_errors(tool: Tool) -> list[Reply]:
    return [error_reply(*entry) for entry in _REFUSALS.get(tool.canonical, ())]


def _own_errors(tool: Tool) -> Iterator[Case]:
    """With every param too, and a write with each choice, for a guest that falls back on another."""
    fields = tool.fields.items() if tool.access == "write" else ()
    choices = [tool.fullest | {name: value} for name, field in fields for value in field.values[:-1]]
    for reply in own_errors(tool):
        for turn, params in product(turns_of(tool), (tool.smallest, tool.fullest, *choices)):
            id = f"failures/{tool.name}/own-errors{turn}"
            yield answered(id, tool, turn, partial(_in_its_place, reply), params)


def _over_a_mebibyte(tool: Tool) -> Iterator[Case]:
    reply = json_reply([{"body": "x" * (1 << 20)}], malformed=tool.reply != "text")
    yield predict(f"replies/{tool.name}/over-1-MiB", tool, tool.smallest, [reply])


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
        yield predict(f"failures/{tool.name}/{status}", tool, tool.smallest, [reply])
