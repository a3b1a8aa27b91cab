"""The answers of data/answers.yaml for every tool, and those of data/refusals.yaml for one."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from conformance.cases.file_format import ExchangeEntry, answer_of
from conformance.cases.issue_pages import pull_request
from conformance.cases.model import Case
from conformance.cases.stock import json_reply
from conformance.contract.catalogue import Tool
from conformance.contract.predict import predict
from conformance.contract.replies import MAX_MESSAGE
from conformance.documents import read_document
from conformance.engine.checks import CaseCheck, Check, Sweep
from conformance.fixtures import fixture
from conformance.jsonvalue import Json, parse
from conformance.messages import Answer, Kind, Reply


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
_OF_LARGE_REPLIES = ("get_job_logs", "get_file_content", "get_pull_request_files", "list_issues")


def answer_checks(tool: Tool) -> Iterator[Check]:
    if tool.access == "local":
        return
    for label, answer in (_FAILURES | _BODIES | _variants(tool.canonical)).items():
        area = "failures" if label in _FAILURES else "replies"
        yield from (CaseCheck(case) for case in _at_each_request(area, tool, label, answer))
    if tool.canonical in _REFUSALS:
        yield Sweep(f"failures/{tool.name}/own-errors", tool.name, partial(_own_errors, tool))
    if tool.name in _OF_LARGE_REPLIES:
        yield Sweep(f"replies/{tool.name}/over-1-MiB", tool.name, partial(_over_a_mebibyte, tool))
    if tool.name == "get_repo":
        yield Sweep(f"failures/{tool.name}/every-status", tool.name, partial(_every_status, tool))


def _variants(fixture_name: str) -> dict[str, Answer]:
    usual = fixture(fixture_name)
    return {
        "202": replace(usual, status=202, malformed=usual.status != 202),
        "next-page-link": replace(usual, headers=usual.headers | _NEXT_PAGE),
        "no-headers": replace(usual, headers={}),
        "long-body": _LONG_BODY,
        "401-long-message": json_reply({"message": f" {'x' * MAX_MESSAGE}y"}, 401),
    }


def _at_each_request(area: str, tool: Tool, label: str, answer: Answer) -> Iterator[Case]:
    id = f"{area}/{tool.name}/{label}"
    if tool.name == "create_branch":
        found = _variants("get_ref").get(label, answer)
        yield predict(f"{id}/look-up", tool.name, tool.smallest, [found, fixture(tool.name)])
        yield predict(f"{id}/creation", tool.name, tool.smallest, [fixture("get_ref"), answer])
        return
    yield predict(id, tool.name, tool.smallest, [answer])
    if tool.name == "list_issues":
        answers = [json_reply([pull_request(1)]), answer, json_reply([])]
        yield predict(f"{id}/second-page", tool.name, tool.smallest | {"limit": 1}, answers)


def _own_errors(tool: Tool) -> Iterator[Case]:
    for status, *parts in _REFUSALS[tool.canonical]:
        body = dict(zip(("message", "errors"), parts, strict=False))
        reply = json_reply(body | {"documentation_url": "https://docs.github.com/rest"}, status)
        yield from _at_each_request("failures", tool, "own-errors", reply)


def _over_a_mebibyte(tool: Tool) -> Iterator[Case]:
    reply = json_reply([{"body": "x" * (1 << 20)}], malformed=tool.name != "get_job_logs")
    yield predict(f"replies/{tool.name}/over-1-MiB", tool.name, tool.smallest, [reply])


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
        yield predict(f"failures/{tool.name}/{status}", tool.name, tool.smallest, [reply])
