"""Makes cases of recorded exchanges. The contract's model gives every expectation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.contract.fixtures import fixture, part
from conformance.contract.model import Contract
from conformance.contract.predict import MAX_SCANNED_PAGES, Answers, predict
from conformance.core.cases import Case, ExpectedRequest
from conformance.core.jsonvalue import Json, dump, lookup, parse
from conformance.core.messages import Reply
from conformance.suites.recordings.calls import RecordedCall, StrayError, calls_for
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
    for stray in (result.recording for result in results if isinstance(result, StrayError)):
        # A read's error answers a read, and a write's a write.
        if tool := contract.tools.get("get_repo" if stray.method == "GET" else "create_issue"):
            yield predict(f"recorded/{tool.name}/{stray.name}", tool, tool.smallest, [stray.reply()])


def _webhook_cases(contract: Contract, source: str, pin: Pin) -> Iterator[Case]:
    for tool in contract.having(lambda tool: tool.behaviour == "webhook"):
        for event in read_webhooks(pin):
            for index, payload in enumerate(event.examples):
                params = {"webhook": {"headers": {"X-GitHub-Event": event.name}, "body_json": payload}}
                yield predict(f"recorded/{tool.name}/{source}.{event.name}.{index}", tool, params, ())


def _call_cases(calls: Sequence[RecordedCall]) -> Iterator[Case]:
    """A case for each call, in order. Where a tool asks again, a recording answers if one fits."""
    by_tool: defaultdict[str, list[RecordedCall]] = defaultdict(list)
    for call in calls:
        by_tool[call.endpoint.tool.name].append(call)
    for call in calls:
        tool = call.endpoint.tool
        params, answers = _conversation(call, by_tool[tool.name])
        yield predict(f"recorded/{tool.name}/{call.recording.name}", tool, params, answers)


def _conversation(call: RecordedCall, of_same_tool: list[RecordedCall]) -> Conversation:
    match call.endpoint.tool.behaviour:
        case "issue_scan":
            return _issue_scan(call, of_same_tool)
        case "branch_from_ref":
            return _branching(call, of_same_tool)
        case _:
            return call.params, [call.reply]


def _issue_scan(call: RecordedCall, others: list[RecordedCall]) -> Conversation:
    """The tool reads from page 1. A page that it could not reach so is served as the first."""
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


def _repository(call: RecordedCall) -> tuple[str, str]:
    return call.params["owner"], call.params["repo"]


def _without_page(mapping: dict[str, Json]) -> dict[str, Json]:
    return {name: value for name, value in mapping.items() if name != "page"}


def _unstated_page_size(call: RecordedCall, first_page: Reply) -> dict[str, Json]:
    """GitHub's default was once 25. A page with a successor shows what it was."""
    if "limit" in call.params or 'rel="next"' not in first_page.headers.get("link", ""):
        return {}
    return {"limit": len(parse(first_page.body))}


def _branching(call: RecordedCall, others: list[RecordedCall]) -> Conversation:
    """Pairs a look-up with a creation at the same commit, or else with an authored other half."""
    partners = (
        other
        for other in others
        if other.endpoint is not call.endpoint
        and (_repository(other), _commit(other)) == (_repository(call), _commit(call))
    )
    if partner := next(partners, None):
        found, created = (call, partner) if call.endpoint.is_source_lookup else (partner, call)
        return found.params | {"branch": created.params["branch"]}, [found.reply, created.reply]
    if call.endpoint.is_source_lookup:
        return call.params, [call.reply, fixture("create_branch")]
    ref = part("ref", branch="main", sha=_commit(call))
    return call.params, [replace(fixture("get_ref"), body=dump(ref).encode()), call.reply]


def _commit(call: RecordedCall) -> Json:
    if call.endpoint.is_source_lookup:
        return lookup(parse(call.reply.body), "object.sha")
    return lookup(parse(call.recording.request_body), "sha")
