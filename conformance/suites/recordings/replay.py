"""Makes cases of recorded exchanges. The contract's model gives every expectation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.contract.model import Contract
from conformance.contract.params import validate_params
from conformance.contract.predict import Answers, predict
from conformance.contract.requests import with_nested
from conformance.contract.steps import Step
from conformance.core.cases import Case
from conformance.core.jsonvalue import ABSENT, Json, dump, lookup, parse
from conformance.core.messages import Reply
from conformance.suites.behaviours import behaviour_suite
from conformance.suites.cases.answers import case_with_answer
from conformance.suites.cases.tables import SAMPLED
from conformance.suites.recordings.calls import OtherEndpointError, RecordedCall, calls_for
from conformance.suites.recordings.formats import READERS, Recording, read_webhooks
from conformance.suites.recordings.pins import Pin


def recorded_cases(contract: Contract, source: str, pin: Pin) -> Iterator[Case]:
    if source not in READERS:
        return _webhook_cases(contract, source, pin)
    return exchange_cases(contract, list(READERS[source](source, pin)))


def exchange_cases(contract: Contract, recordings: Sequence[Recording]) -> Iterator[Case]:
    results = list(calls_for(contract, recordings))
    yield from _call_cases([result for result in results if isinstance(result, RecordedCall)])
    for stray in (result.recording for result in results if isinstance(result, OtherEndpointError)):
        # A read's error answers a read, and a write's a write.
        [name] = SAMPLED["stray-read-errors" if stray.method == "GET" else "stray-write-errors"]
        if tool := contract.tools.get(name):
            yield case_with_answer(f"recorded/{name}/{stray.name}", tool.main_reply_point, stray.reply())


def _webhook_cases(contract: Contract, source: str, pin: Pin) -> Iterator[Case]:
    for tool in contract.having(lambda tool: not tool.steps):
        for event in read_webhooks(pin):
            for index, payload in enumerate(event.examples):
                params = {"webhook": {"headers": {"X-GitHub-Event": event.name}, "body_json": payload}}
                yield predict(f"recorded/{tool.name}/{source}.{event.name}.{index}", tool, params, ())


def _call_cases(calls: Sequence[RecordedCall]) -> Iterator[Case]:
    """Yields a case for each call. A tool's further requests get other recordings, if any fit."""
    by_tool: defaultdict[str, list[RecordedCall]] = defaultdict(list)
    for call in calls:
        by_tool[call.endpoint.tool.name].append(call)
    for call in calls:
        tool = call.endpoint.tool
        converse = behaviour_suite(tool).replay or _all_steps
        params, answers = converse(call, by_tool[tool.name])
        # If two steps of a tool match one recording, the id of the later one ends in its step's name.
        first = next(each for each in by_tool[tool.name] if each.recording is call.recording)
        suffix = "" if first is call else f"/{call.endpoint.step.name}"
        yield predict(f"recorded/{tool.name}/{call.recording.name}{suffix}", tool, params, answers)


def _all_steps(call: RecordedCall, others: list[RecordedCall]) -> tuple[dict[str, Json], Answers]:
    """Replays one step. The others get recordings that share a captured value with it, or usual replies."""
    tool, known = call.endpoint.tool, _taken_values(call)
    params, replies = call.params, []
    for step in tool.steps:
        partners = (other for other in others if other.endpoint.step is step and _agree(call, known, other))
        if step is call.endpoint.step:
            replies.append(call.reply)
        elif partner := next(partners, None):
            theirs = partner.endpoint.request.names - call.endpoint.request.names
            merged = params | {name: value for name, value in partner.params.items() if name in theirs}
            params = params if validate_params(tool, dump(merged)).errors else merged
            replies.append(partner.reply)
        else:
            replies.append(_usual_reply_with(step, known))
    return params, replies


def _taken_values(call: RecordedCall) -> dict[str, Json]:
    """The values that pass between steps, as far as this exchange shows them in its reply or its body."""
    step, request = call.endpoint.step, call.endpoint.request
    if len(step.tool.steps) == 1:
        return {}
    sent, reply = parse(call.recording.request_body), parse(call.reply.body)
    values = {name: lookup(sent, place) for place, name in request.body_fields.items()}
    values |= {name: lookup(reply, capture.at) for name, capture in step.takes.items()}
    return {
        name: value for name, value in values.items() if name not in step.tool.fields and value is not ABSENT
    }


def _agree(call: RecordedCall, known: dict[str, Json], other: RecordedCall) -> bool:
    theirs = _taken_values(other)
    shared = known.keys() & theirs.keys()
    return call.repository == other.repository and bool(shared) and all(known[n] == theirs[n] for n in shared)


def _usual_reply_with(step: Step, known: dict[str, Json]) -> Reply:
    if known.keys().isdisjoint(step.takes):
        return step.usual_reply
    body = parse(step.usual_reply.body)
    for name in known.keys() & step.takes.keys():
        body = with_nested(body, step.takes[name].at, known[name])
    return replace(step.usual_reply, body=dump(body).encode())
