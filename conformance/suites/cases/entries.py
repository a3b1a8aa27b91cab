"""Turns a case file's entry into a case. What the entry leaves out follows from the contract."""

from difflib import get_close_matches
from itertools import zip_longest

from msgspec import UNSET
from msgspec.structs import replace

from conformance.contract.case_documents import EARLIER_OUTPUT
from conformance.contract.failures import kind_of
from conformance.contract.model import Contract, Tool
from conformance.contract.params import context_for, dispatch
from conformance.contract.predict import OutOfAnswers, predict_in_context
from conformance.contract.requirements import REQUIREMENTS
from conformance.contract.requirements import guest as req
from conformance.contract.stock import stock_answers, valid_case
from conformance.core.cases import (
    Case,
    Exchange,
    ExpectedError,
    ExpectedFailure,
    ExpectedRequest,
    ExpectedSuccess,
    Latitude,
)
from conformance.core.errors import suggestion
from conformance.core.jsonvalue import Json, dump, parse
from conformance.core.messages import Answer
from conformance.suites.cases.file_format import CaseEntry, ExchangeEntry, OutcomeEntry, StepEntry, answer_of
from conformance.suites.cases.mistyped_params import describe_mistakes, refuse_unintended_rejection


def case_of(contract: Contract, id: str, entry: CaseEntry) -> Case:
    """Builds the entry's case. Raises ValueError if the entry has a mistake."""
    if entry.steps is UNSET:
        return _step_of(contract, id, entry)
    steps: list[Case] = []
    outputs: dict[str, Json] = {}
    for number, step in enumerate(entry.steps, 1):
        try:
            filled = replace(
                step,
                params=_with_earlier_outputs(step.params, outputs),
                twin=_with_earlier_outputs(step.twin, outputs),
            )
            steps.append(_step_of(contract, id, filled))
            refuse_unintended_rejection(contract, filled, steps[-1], is_step=True)
            if step.id in outputs:
                raise ValueError("an earlier step has the same id")
        except ValueError as error:
            raise ValueError(f"step {number}: {error}") from None
        if step.id:
            outcome = steps[-1].outcome
            outputs[step.id] = parse(outcome.output) if isinstance(outcome, ExpectedSuccess) else None
    return replace(steps[-1], before=tuple(steps[:-1]))


def _with_earlier_outputs(value: Json, outputs: dict[str, Json]) -> Json:
    """Replaces each `{$from: step.key.0}` with that part of the step's expected output."""
    if isinstance(value, list):
        return [_with_earlier_outputs(item, outputs) for item in value]
    if not isinstance(value, dict):
        return value
    if EARLIER_OUTPUT not in value:
        return {key: _with_earlier_outputs(item, outputs) for key, item in value.items()}
    if len(value) > 1 or not isinstance(path := value[EARLIER_OUTPUT], str):
        raise ValueError(f"`{EARLIER_OUTPUT}` stands alone, and takes a path such as step.head.sha")
    found: Json = outputs
    for key in path.split("."):
        members = {str(index): item for index, item in enumerate(found)} if isinstance(found, list) else found
        if not isinstance(members, dict) or key not in members:
            known = members if isinstance(members, dict) else ()
            raise ValueError(f"`{path}`: no earlier step's output has `{key}` there.{suggestion(key, known)}")
        found = members[key]
    return found


def _step_of(contract: Contract, id: str, entry: StepEntry) -> Case:
    case = predicted(contract, id, entry)
    requirement = _requirement(entry)
    case = replace(
        case, exchanges=_exchanges(contract, entry, case), acceptance=requirement or case.acceptance
    )
    if entry.expect is not UNSET:
        case = replace(
            case, outcome=_outcome(contract, entry.expect, case, requirement), latitude=Latitude.EXACT
        )
    if entry.latitude is not UNSET:
        if entry.latitude is Latitude.SHOULD_REJECT and not case.over_in_bytes:
            raise ValueError("`should-reject` is for a value that is over a limit in bytes alone")
        case = replace(case, latitude=entry.latitude)
    if entry.twin is not UNSET:
        if not case.rejects or case.tool is None:
            raise ValueError("only a tool's rejected input has a `twin`")
        case = replace(case, twin=valid_case(contract.tools[case.tool], dump(entry.twin)))
    return case


def predicted(contract: Contract, id: str, entry: StepEntry) -> Case:
    """The case that the contract predicts for the entry's call and replies, whatever the entry expects."""
    context = _context(contract, entry)
    params = params_of(entry)
    params.encode()  # This raises for a lone surrogate, which cannot be sent.
    remaining = iter(entry.exchanges or ())

    def respond(request: ExpectedRequest) -> Answer:
        exchange = ExchangeEntry() if entry.exchanges is UNSET else next(remaining, None)
        if exchange is None:
            raise OutOfAnswers(request)
        return _answer(exchange, request, dispatch(contract, context))

    try:
        return predict_in_context(contract, id, context, params, respond)
    except OutOfAnswers as error:
        raise ValueError(f"`exchanges` is too short: {error}") from None


def params_of(entry: StepEntry) -> str:
    return dump(entry.params or {}) if entry.params_text is UNSET else entry.params_text


def _context(contract: Contract, entry: StepEntry) -> str | None:
    if entry.tool is UNSET:
        return None if entry.context is UNSET else entry.context
    name = entry.tool.removeprefix("github.")
    if name not in contract.tools:
        hint = "".join(f"; did you mean {near}?" for near in get_close_matches(name, contract.tools, n=1))
        raise ValueError(f"no tool is named {entry.tool!r}{hint}")
    return context_for(name)


def _answer(exchange: ExchangeEntry, request: ExpectedRequest, tool: Tool | ExpectedError) -> Answer:
    if exchange.reply is UNSET and exchange.host_failure is UNSET:
        assert isinstance(tool, Tool)
        return stock_answers(tool)(request)
    return answer_of(exchange)


def _requirement(entry: StepEntry) -> str | None:
    if entry.requirement is UNSET:
        return None
    if entry.requirement not in REQUIREMENTS:
        raise ValueError(f"no requirement has the id {entry.requirement!r}; `ghconform list` shows them")
    return entry.requirement


def _exchanges(contract: Contract, entry: StepEntry, case: Case) -> tuple[Exchange, ...]:
    if entry.exchanges is UNSET:
        return case.exchanges
    exchanges = []
    for number, (stated, derived) in enumerate(zip_longest(entry.exchanges, case.exchanges), 1):
        if derived is not None:
            exchanges.append(
                replace(derived, request=stated.request.expected()) if stated.request else derived
            )
        elif stated.request and entry.expect:
            exchanges.append(Exchange(stated.request.expected(), answer_of(stated)))
        else:
            why = _rejection(contract, case) if case.rejects else "makes no such request"
            raise ValueError(f"exchange {number} needs `request`, and the case `expect`: the contract {why}")
    return tuple(exchanges)


def _rejection(contract: Contract, case: Case) -> str:
    code = case.outcome.errors[0].code if isinstance(case.outcome, ExpectedFailure) else ""
    return f"rejects these params ({code}). {describe_mistakes(contract, case)}".rstrip(". ")


def _outcome(
    contract: Contract, stated: OutcomeEntry, case: Case, requirement: str | None
) -> ExpectedSuccess | ExpectedFailure:
    """Returns the outcome that an entry expects. The contract's prediction supplies what it leaves out."""
    derived = case.outcome
    if stated.code is UNSET:
        output = dump(stated.output) if stated.output_text is UNSET else stated.output_text
        if isinstance(derived, ExpectedSuccess):
            return replace(derived, output=output, requirement=requirement or derived.requirement)
        if not case.exchanges and derived.errors[0].requirement != req.WEBHOOK_INPUT:
            raise ValueError(f"`expect` is a success, but the contract {_rejection(contract, case)}")
        return ExpectedSuccess(output, requirement or req.PASS_THROUGH)

    errors = derived.errors if isinstance(derived, ExpectedFailure) else ()
    # A rule in a contract file may give a code another kind than the built-in table does.
    kinds = {error.code: error.kinds[0] for error in errors}
    kind = stated.kind or kinds.get(stated.code) or kind_of(stated.code)
    if isinstance(derived, ExpectedFailure):
        message = derived.message if stated.message is UNSET else stated.message
        if any((error.code, error.kinds[0]) == (stated.code, kind) for error in derived.errors):
            return replace(derived, message=message)  # This keeps the alternatives that section 9 allows.
        requirement = requirement or derived.errors[0].requirement
    return ExpectedFailure(
        (ExpectedError(requirement or req.STATUS, stated.code, (kind,)),), stated.message or None
    )
