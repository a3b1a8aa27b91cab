"""The provider's everyday answers, for cases that are about something else."""

from functools import lru_cache

from msgspec.structs import replace

from conformance.contract.fixtures import fixture
from conformance.contract.model import Params, Tool
from conformance.contract.predict import Responder, predict
from conformance.core.cases import Case, ExpectedRequest
from conformance.core.jsonvalue import Json, dump, parse
from conformance.core.messages import Answer


def page_of(items: list[Json], request: ExpectedRequest) -> list[Json]:
    """The part of a feed that a request asks for, as GitHub pages it."""
    size, number = int(request.query["per_page"]), int(request.query["page"])
    return items[(number - 1) * size : number * size]


def stock_answers(tool: Tool) -> Responder:
    def respond(request: ExpectedRequest) -> Answer:
        if tool.behaviour == "branch_from_ref" and request.method == "GET":
            return fixture("get_ref")
        if tool.behaviour == "issue_scan":
            return replace(
                tool.usual_reply, body=dump(page_of(parse(tool.usual_reply.body), request)).encode()
            )
        return tool.usual_reply

    return respond


def stock_case(id: str, tool: Tool, params: Params | str, valid: Params | None = None) -> Case:
    """If the call is rejected, its twin is `valid`, by default the smallest call."""
    case = predict(id, tool, params, stock_answers(tool) if id.startswith("calls/") else tool.brief_replies)
    if not case.rejects:
        return case
    return replace(case, twin=valid_case(tool, dump(tool.smallest if valid is None else valid)))


@lru_cache(maxsize=1024)
def valid_case(tool: Tool, params: str) -> Case:
    case = predict(f"twin/{tool.name}", tool, params, tool.brief_replies)
    if case.rejects:
        raise ValueError(f"the twin is rejected too: {params}")
    return case
