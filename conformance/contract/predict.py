"""Predicts the requests and the outcome of any call, given GitHub's answers. This is the suite's model."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from msgspec.structs import replace

from conformance.contract.failures import CallFails, rejection
from conformance.contract.model import Contract, Params, Tool
from conformance.contract.params import context_for, dispatch, validate_params
from conformance.contract.replies import captured_values, output_of
from conformance.contract.requirements import guest as req
from conformance.contract.validation import Validation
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
    validation = validation_of(tool, text)
    if validation.errors:
        rejected = ExpectedFailure(tuple(dict.fromkeys(validation.errors + validation.over_in_bytes)))
        return Case(id, tool.name, text, context, (), rejected, tool.api, spare_answers=tool.brief_replies)

    respond = answers if callable(answers) else in_order(answers)
    exchanges: list[Exchange] = []

    def send(request: ExpectedRequest) -> Answer:
        exchanges.append(Exchange(request, respond(request)))
        return exchanges[-1].answer

    outcome: ExpectedSuccess | ExpectedFailure
    try:
        outcome = tool.logic.output(tool, tool.defaults | validation.values, partial(_run_steps, tool, send))
    except CallFails as failed:
        outcome = failed.expected
    over_in_bytes = tuple(validation.over_in_bytes)
    if over_in_bytes and validation.may_reject:
        # The schema forbids the value too, so a guest that checks the schema first is right.
        over_in_bytes += (rejection(req.BYTE_LIMITS, "invalid_parameters"),)
    latitude, acceptance = validation.latitude, validation.acceptance
    return Case(
        id, tool.name, text, context, tuple(exchanges), outcome, tool.api, latitude, over_in_bytes, acceptance
    )


@lru_cache(maxsize=256)
def validation_of(tool: Tool, params: str) -> Validation:
    """It is cached because generators try params before they use them, and often use them many times."""
    validation = validate_params(tool, params)
    if not validation.errors:  # A guest may refuse a param rather than ignore it.
        validation.may_reject |= tool.ignores_some_of(validation.values)
    return validation


def in_order(answers: Sequence[Answer]) -> Responder:
    remaining = iter(answers)

    def respond(request: ExpectedRequest) -> Answer:
        if (answer := next(remaining, None)) is None:
            raise OutOfAnswers(request)
        return answer

    return respond


def _run_steps(tool: Tool, send: Responder, params: Params) -> ExpectedSuccess:
    """Makes each step's request, and returns the output. The first step that fails ends the call."""
    values = dict(params)
    for name in tool.reworked_fields:
        if name in params:
            values[name] = tool.fields[name].as_sent(params[name])
    for step in tool.steps:
        request = step.request_for(params) if step.requests[1:] else step.requests[0]
        assert request, "validate_params rejects params for which a step has no request"
        answer = send(request.fill(values))
        if not step.is_last:
            values |= captured_values(step, answer)
    return output_of(tool, answer)
