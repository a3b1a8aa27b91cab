"""The contract's own model: what must come of any call, given the provider's answers."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from conformance.cases.model import Case, Exchange, ExpectedFailure, ExpectedRequest, ExpectedSuccess, Fault
from conformance.contract.catalogue import Tool
from conformance.contract.failures import failure, rejection
from conformance.contract.params import context_for, dispatch, rule_on
from conformance.contract.replies import CallFails, body_of, output_of, source_sha
from conformance.contract.requests import branch_creation, request_for, source_lookup, with_defaults
from conformance.contract.requirements import guest as req
from conformance.contract.webhooks import normalized
from conformance.jsonvalue import ABSENT, Json, dump, lookup, parse
from conformance.messages import Answer

MAX_SCANNED_PAGES = 10

Responder = Callable[[ExpectedRequest], Answer]
Answers = Sequence[Answer] | Responder


class OutOfAnswers(Exception):
    """The call needs more answers than it was given."""

    def __init__(self, request: ExpectedRequest) -> None:
        super().__init__(f"no reply is given for {request.method} {request.path}")


def predict(id: str, tool_name: str, params: dict[str, Json] | str, answers: Answers) -> Case:
    return predict_in_context(id, context_for(tool_name), params, answers)


def predict_in_context(id: str, context: str | None, params: dict[str, Json] | str, answers: Answers) -> Case:
    text = params if isinstance(params, str) else dump(params)
    tool = dispatch(context)
    if isinstance(tool, Fault):
        return Case(id, None, text, context, (), ExpectedFailure((tool,)))
    ruling = rule_on(tool, text)
    if ruling.faults:
        faults = tuple(dict.fromkeys(ruling.faults + ruling.excuses))
        return Case(id, tool.name, text, context, (), ExpectedFailure(faults))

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
    case = Case(id, tool.name, text, context, tuple(exchanges), outcome, ruling.latitude)
    # Where the schema forbids the value too, a guest that checks the schema first is right.
    by_schema = (
        [rejection(req.BYTE_LIMITS, "invalid_parameters")] if ruling.excuses and ruling.may_reject else []
    )
    return replace(case, excuses=(*ruling.excuses, *by_schema), acceptance=ruling.acceptance)


def in_order(answers: Sequence[Answer]) -> Responder:
    remaining = iter(answers)

    def respond(request: ExpectedRequest) -> Answer:
        if (answer := next(remaining, None)) is None:
            raise OutOfAnswers(request)
        return answer

    return respond


def _converse(tool: Tool, values: dict[str, Json], send: Responder) -> ExpectedSuccess:
    match tool.name:
        case "handle_webhook":
            return ExpectedSuccess(dump(normalized(values["webhook"])), req.WEBHOOK_PAYLOAD)
        case "list_issues":
            return ExpectedSuccess(
                dump(_scan_issues(tool, with_defaults(tool, values), send)), req.ISSUE_PAGES
            )
        case "create_branch":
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
