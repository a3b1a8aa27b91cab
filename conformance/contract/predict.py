"""The contract's own model: what must come of any call, given the provider's answers."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from conformance.contract.failures import failure, rejection
from conformance.contract.model import Contract, Tool
from conformance.contract.params import context_for, dispatch, rule_on
from conformance.contract.replies import CallFails, body_of, output_of, source_sha
from conformance.contract.requests import branch_creation, request_for, source_lookup, with_defaults
from conformance.contract.requirements import guest as req
from conformance.contract.webhooks import normalized
from conformance.core.cases import (
    Case,
    Exchange,
    ExpectedFailure,
    ExpectedRequest,
    ExpectedSuccess,
)
from conformance.core.jsonvalue import ABSENT, Json, dump, lookup, parse
from conformance.core.messages import Answer

MAX_SCANNED_PAGES = 10

Responder = Callable[[ExpectedRequest], Answer]
Answers = Sequence[Answer] | Responder


class OutOfAnswers(Exception):
    """The call needs more answers than it was given."""

    def __init__(self, request: ExpectedRequest) -> None:
        super().__init__(f"no reply is given for {request.method} {request.path}")


def predict_in_context(
    contract: Contract, id: str, context: str | None, params: dict[str, Json] | str, answers: Answers
) -> Case:
    tool = dispatch(contract, context)
    if isinstance(tool, Tool):
        return replace(predict(id, tool, params, answers), context=context)
    text = params if isinstance(params, str) else dump(params)
    return Case(id, None, text, context, (), ExpectedFailure((tool,)), contract.api)


def predict(id: str, tool: Tool, params: dict[str, Json] | str, answers: Answers) -> Case:
    text, context = params if isinstance(params, str) else dump(params), context_for(tool.name)
    ruling = rule_on(tool, text)
    if ruling.errors:
        rejected = ExpectedFailure(tuple(dict.fromkeys(ruling.errors + ruling.over_in_bytes)))
        return Case(id, tool.name, text, context, (), rejected, tool.api, spare_answers=tool.brief_replies)

    respond = answers if callable(answers) else in_order(answers)
    exchanges: list[Exchange] = []

    def send(request: ExpectedRequest) -> Answer:
        exchanges.append(Exchange(request, respond(request)))
        return exchanges[-1].answer

    outcome: ExpectedSuccess | ExpectedFailure
    try:
        outcome = _converse(tool, ruling.values, send)
    except CallFails as failed:
        outcome = failed.expected
    case = Case(id, tool.name, text, context, tuple(exchanges), outcome, tool.api, ruling.latitude)
    # Where the schema forbids the value too, a guest that checks the schema first is right.
    by_schema = (
        [rejection(req.BYTE_LIMITS, "invalid_parameters")]
        if ruling.over_in_bytes and ruling.may_reject
        else []
    )
    return replace(case, over_in_bytes=(*ruling.over_in_bytes, *by_schema), acceptance=ruling.acceptance)


def in_order(answers: Sequence[Answer]) -> Responder:
    remaining = iter(answers)

    def respond(request: ExpectedRequest) -> Answer:
        if (answer := next(remaining, None)) is None:
            raise OutOfAnswers(request)
        return answer

    return respond


def _converse(tool: Tool, values: dict[str, Json], send: Responder) -> ExpectedSuccess:
    match tool.behaviour:
        case "webhook":
            parts = {"output.emit_events[0].event_type": req.WEBHOOK_TYPE}
            return ExpectedSuccess(dump(normalized(values["webhook"])), req.WEBHOOK_PAYLOAD, parts=parts)
        case "issue_scan":
            return ExpectedSuccess(
                dump(_scan_issues(tool, with_defaults(tool, values), send)), req.ISSUE_PAGES
            )
        case "branch_from_ref":
            sha = source_sha(send(source_lookup(values)))
            return output_of(tool, send(branch_creation(tool, values, sha)))
        case _:
            return output_of(tool, send(request_for(tool, values)))


def _scan_issues(tool: Tool, values: dict[str, Json], send: Responder) -> list[Json]:
    limit = values["limit"]
    end = values.get("page", 1) * limit
    issues: list[Json] = []
    for number in range(1, MAX_SCANNED_PAGES + 1):
        items = parse(body_of(send(request_for(tool, values | {"page": number}))))
        if not isinstance(items, list):
            raise CallFails(failure(req.ISSUE_SCAN, "github_api_invalid_json: "))
        issues += [item for item in items if lookup(item, "pull_request") is ABSENT]
        if len(issues) >= end or len(items) < limit:
            return issues[end - limit : end]
    raise CallFails(failure(req.ISSUE_SCAN, "github_issue_page_scan_limit"))
