"""Predicts the requests and the outcome of any call, given GitHub's answers. This is the suite's model."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from conformance.contract.failures import CallFails, rejection
from conformance.contract.model import Contract, Params, Tool
from conformance.contract.params import context_for, dispatch, rule_on
from conformance.contract.replies import output_of, values_taken
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case, Exchange, ExpectedFailure, ExpectedRequest, ExpectedSuccess
from conformance.core.jsonvalue import dump
from conformance.core.messages import Answer

Responder = Callable[[ExpectedRequest], Answer]
Answers = Sequence[Answer] | Responder


class OutOfAnswers(Exception):
    """The call needs more answers than it was given."""

    def __init__(self, request: ExpectedRequest) -> None:
        super().__init__(f"no reply is given for {request.method} {request.path}")


def predict_in_context(
    contract: Contract, id: str, context: str | None, params: Params | str, answers: Answers
) -> Case:
    tool = dispatch(contract, context)
    if isinstance(tool, Tool):
        return replace(predict(id, tool, params, answers), context=context)
    text = params if isinstance(params, str) else dump(params)
    return Case(id, None, text, context, (), ExpectedFailure((tool,)), contract.api)


def predict(id: str, tool: Tool, params: Params | str, answers: Answers) -> Case:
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
        outcome = tool.logic.output(tool, tool.defaults | ruling.values, partial(_run_steps, tool, send))
    except CallFails as failed:
        outcome = failed.expected
    # A guest may refuse a param rather than ignore it.
    ruling.may_reject |= tool.ignores_some_of(ruling.values)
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


def _run_steps(tool: Tool, send: Responder, params: Params) -> ExpectedSuccess:
    """The first step that fails ends the call."""
    values = {name: tool.fields[name].as_sent(value) for name, value in params.items()}
    for step in tool.steps:
        request = step.request_for(params)
        assert request, "rule_on rejects params for which a step has no request"
        answer = send(request.fill(values))
        if not step.is_last:
            values |= values_taken(step, answer)
    return output_of(tool, answer)
