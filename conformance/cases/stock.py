"""The provider's everyday answers, for cases that are about something else."""

from functools import cache, lru_cache

from msgspec.structs import replace

from conformance.cases.model import Case, ExpectedRequest
from conformance.contract.catalogue import TOOLS, Tool
from conformance.contract.predict import Responder, predict
from conformance.fixtures import fixture
from conformance.jsonvalue import Json, dump, parse
from conformance.messages import Answer, Reply

Params = dict[str, Json]


def page_of(items: list[Json], request: ExpectedRequest) -> list[Json]:
    """The part of a feed that a request asks for, as GitHub pages it."""
    size, number = int(request.query["per_page"]), int(request.query["page"])
    return items[(number - 1) * size : number * size]


@cache
def stock_answers(tool_name: str) -> Responder:
    def respond(request: ExpectedRequest) -> Answer:
        if tool_name == "create_branch" and request.method == "GET":
            return fixture("get_ref")
        reply = fixture(TOOLS[tool_name].canonical)
        if tool_name == "list_issues":
            return replace(reply, body=dump(page_of(parse(reply.body), request)).encode())
        return reply

    return respond


def json_reply(value: Json, status: int = 200, *, malformed: bool = False) -> Reply:
    headers = {"content-type": "application/json; charset=utf-8"}
    return Reply(status, dump(value).encode(), headers, malformed=malformed)


def stock_case(id: str, tool: Tool, params: Params | str, valid: Params | None = None) -> Case:
    """A call under stock answers. If it is rejected, its twin is `valid`, by default the smallest call."""
    case = predict(id, tool.name, params, stock_answers(tool.name))
    if not case.rejects:
        return case
    return replace(case, twin=valid_case(tool.name, dump(tool.smallest if valid is None else valid)))


@cache
def smallest_case(tool_name: str) -> Case:
    return valid_case(tool_name, dump(TOOLS[tool_name].smallest))


@lru_cache(maxsize=1024)
def valid_case(tool_name: str, params: str) -> Case:
    case = predict(f"twin/{tool_name}", tool_name, params, stock_answers(tool_name))
    if case.rejects:
        raise ValueError(f"the twin is rejected too: {params}")
    return case
