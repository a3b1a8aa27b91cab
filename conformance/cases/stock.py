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

_BRIEF_BYTES = 600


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


@cache
def brief_answers(tool_name: str) -> Responder:
    """The least that lets a call succeed. Most cases are about params, and a full reply would cost more."""
    tool, usual = TOOLS[tool_name], stock_answers(tool_name)
    full = fixture(tool.canonical) if tool.access != "local" else Reply()
    if len(full.body) < _BRIEF_BYTES or tool.graphql or tool.name == "get_job_logs":
        return usual
    if tool.is_issue_search:
        brief = json_reply({"total_count": 0, "incomplete_results": False, "items": []}, malformed=True)
    elif full.body.startswith(b"["):
        brief = json_reply([], full.status)
    else:
        brief = json_reply({"id": "brief"}, full.status, malformed=True)
    return lambda request: brief


def json_reply(value: Json, status: int = 200, *, malformed: bool = False) -> Reply:
    headers = {"content-type": "application/json; charset=utf-8"}
    return Reply(status, dump(value).encode(), headers, malformed=malformed)


def stock_case(id: str, tool: Tool, params: Params | str, valid: Params | None = None) -> Case:
    """If the call is rejected, its twin is `valid`, by default the smallest call."""
    answers = stock_answers if id.startswith("calls/") else brief_answers
    case = predict(id, tool.name, params, answers(tool.name))
    if not case.rejects:
        return case
    return replace(case, twin=valid_case(tool.name, dump(tool.smallest if valid is None else valid)))


@cache
def smallest_case(tool_name: str) -> Case:
    return valid_case(tool_name, dump(TOOLS[tool_name].smallest))


@lru_cache(maxsize=1024)
def valid_case(tool_name: str, params: str) -> Case:
    case = predict(f"twin/{tool_name}", tool_name, params, brief_answers(tool_name))
    if case.rejects:
        raise ValueError(f"the twin is rejected too: {params}")
    return case
