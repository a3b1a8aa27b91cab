"""Makes cases of recorded exchanges. The contract's model gives every expectation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.contract.issue_scan import MAX_SCANNED_PAGES
from conformance.contract.model import Contract
from conformance.contract.params import validate_params
from conformance.contract.predict import Answers, predict
from conformance.contract.requests import with_nested
from conformance.contract.steps import Step
from conformance.core.cases import Case, ExpectedRequest
from conformance.core.jsonvalue import ABSENT, Json, dump, lookup, parse
from conformance.core.messages import Reply
from conformance.suites.cases.answers import case_with_answer
from conformance.suites.cases.tables import SAMPLED
from conformance.suites.recordings.calls import OtherEndpointError, RecordedCall, calls_for
from conformance.suites.recordings.formats import READERS, Recording, read_webhooks
from conformance.suites.recordings.pins import Pin

_END_OF_LISTING = Reply(200, b"[]", provenance="authored", source="the page after the last recorded one")

Conversation = tuple[dict[str, Json], Answers]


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
        converse = _issue_scan if tool.logic.scans_pages else _all_steps
        params, answers = converse(call, by_tool[tool.name])
        # If two steps of a tool match one recording, the id of the later one ends in its step's name.
        first = next(each for each in by_tool[tool.name] if each.recording is call.recording)
        suffix = "" if first is call else f"/{call.endpoint.step.name}"
        yield predict(f"recorded/{tool.name}/{call.recording.name}{suffix}", tool, params, answers)


def _issue_scan(call: RecordedCall, others: list[RecordedCall]) -> Conversation:
    """Replays a page of issues.

    The tool starts at page 1, so a page that it cannot reach is served as that.
    """
    number = _recorded_page(call)
    pages = {_recorded_page(other): other.reply for other in others if _same_listing(other, call)}
    pages[number] = call.reply
    params = _without_page(call.params) | _unstated_page_size(call, pages[min(pages)])
    reachable = number <= MAX_SCANNED_PAGES and all(earlier in pages for earlier in range(1, number))
    skipped = 0 if reachable else number - 1
    if reachable and "page" in call.recording.query:
        params["page"] = number

    def respond(request: ExpectedRequest) -> Reply:
        return pages.get(int(request.query["page"]) + skipped, _END_OF_LISTING)

    return params, respond


def _recorded_page(call: RecordedCall) -> int:
    return int(call.recording.query.get("page", 1))


def _same_listing(one: RecordedCall, other: RecordedCall) -> bool:
    return (
        one.recording.file == other.recording.file
        and _repository(one) == _repository(other)
        and _without_page(one.recording.query) == _without_page(other.recording.query)
    )


def _repository(call: RecordedCall) -> tuple[Json, Json]:
    return call.params.get("owner"), call.params.get("repo")


def _without_page(mapping: dict[str, Json]) -> dict[str, Json]:
    return {name: value for name, value in mapping.items() if name != "page"}


def _unstated_page_size(call: RecordedCall, first_page: Reply) -> dict[str, Json]:
    """Infers the page size from a first page that has a next one. GitHub's default was once 25."""
    if "limit" in call.params or 'rel="next"' not in first_page.headers.get("link", ""):
        return {}
    return {"limit": len(parse(first_page.body))}


def _all_steps(call: RecordedCall, others: list[RecordedCall]) -> Conversation:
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
    return (
        _repository(call) == _repository(other)
        and bool(shared)
        and all(known[n] == theirs[n] for n in shared)
    )


def _usual_reply_with(step: Step, known: dict[str, Json]) -> Reply:
    if known.keys().isdisjoint(step.takes):
        return step.usual_reply
    body = parse(step.usual_reply.body)
    for name in known.keys() & step.takes.keys():
        body = with_nested(body, step.takes[name].at, known[name])
    return replace(step.usual_reply, body=dump(body).encode())
