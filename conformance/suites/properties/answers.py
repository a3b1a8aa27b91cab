"""Generated answers: any status and body, listings to compact, and feeds of issues."""

from functools import cache

from hypothesis import strategies as st

from conformance.contract.compaction import Kept
from conformance.contract.issue_scan import MAX_SCANNED_PAGES, page_of
from conformance.contract.model import Tool
from conformance.contract.predict import predict
from conformance.contract.steps import Step
from conformance.contract.stock import stock_answers
from conformance.core.cases import Case, ExpectedRequest
from conformance.core.jsonvalue import Json, dump, with_value
from conformance.core.messages import KINDS, Answer, HostFailure, Reply
from conformance.core.shape import VariantSet
from conformance.engine.trials import case_for
from conformance.suites.properties.calls import Trials
from conformance.suites.properties.text import any_text, json_values, objects, scalars
from conformance.suites.replies.samples import ReplySamples
from conformance.suites.replies.tables import words

_MEANINGFUL_KEYS = ("message", "errors", "object", "sha", "items", "pull_request", "data", "status")
_HOST_CODES = (None, "github_api_timeout", "github_api_redirect_denied", "proxy_unreachable")
_WITHOUT_BODY = (204, 205, 304)


def _reply(status: int, body: bytes) -> Reply:
    return Reply(status, b"" if status in _WITHOUT_BODY else body, provenance="generated")


def _encoded(value: Json) -> bytes:
    return dump(value).encode()


@cache
def _answers() -> st.SearchStrategy[Answer]:
    keys = st.sampled_from(_MEANINGFUL_KEYS)
    values = json_values(keys, depth=1) | st.sampled_from(["Validation Failed", "validation FAILED"])
    whole = (objects(keys, values) | values).map(_encoded)
    cut_short = st.tuples(whole, st.integers(0, 30)).map(lambda drawn: drawn[0][: drawn[1]])
    statuses = st.sampled_from([200, 200, 201, 401, 422]) | st.integers(200, 599)
    replies = st.tuples(statuses, whole | cut_short).map(lambda drawn: _reply(*drawn))
    failures = st.builds(
        HostFailure, st.sampled_from(KINDS), st.sampled_from(_HOST_CODES), st.none() | any_text
    )
    return st.integers(0, 3).flatmap(lambda roll: failures if roll == 3 else replies)


def described_bodies(samples: ReplySamples) -> st.SearchStrategy[Json]:
    """Bodies that the shape allows: the maximal one, with any of its variants and any text in one place."""
    shape, maximal = samples.shape, samples.maximal
    variants = list(shape.variants(maximal, words))
    free = [place for place, scalar in shape.scalars_in(maximal) if scalar.kind == "string"]

    def body(drawn: tuple[list[int], int, str]) -> Json:
        chosen, place, text = drawn
        plain = with_value(maximal, free[place % len(free)], text) if free else maximal
        return VariantSet(variants[number % len(variants)] for number in chosen if variants).applied_to(plain)

    numbers = st.integers(0, max(len(variants), len(free), 1) - 1)
    return st.tuples(st.lists(numbers, max_size=24), numbers, any_text).map(body)


def described_trials(id: str, tool: Tool) -> Trials:
    """A reply that GitHub's description allows, to each request of a call."""
    stages = [ReplySamples(tool, stage.suffix) for stage in tool.stages]

    def trial(bodies: tuple[Json, ...]) -> list[Case]:
        pairs = zip(stages, bodies, strict=True)
        return [case_for(id, tool, samples.call(body, provenance="generated")) for samples, body in pairs]

    return st.tuples(*map(described_bodies, stages)).map(trial)


def answer_trials(id: str, tool: Tool) -> Trials:
    """Any answer to each step."""
    usual = stock_answers(tool)

    def case(answer: Answer, step: Step) -> Case:
        return predict(
            id, tool, tool.smallest, lambda sent: answer if tool.step_of(sent) is step else usual(sent)
        )

    return _answers().map(lambda answer: [case(answer, step) for step in tool.steps])


def _shaped(kept: Kept) -> st.SearchStrategy[Json]:
    entries = [st.tuples(st.just(key), _shaped(inner)) for key, inner in kept.nested.items()]
    plain = st.tuples(st.sampled_from([*kept.plain, "id", "body"]), json_values(depth=1))
    holder = st.lists(plain | st.one_of(entries) if entries else plain, max_size=6).map(dict)
    if kept.holder == "list":
        return st.lists(holder, max_size=3)
    return holder | st.none() if kept.holder == "object or null" else holder


def with_one_value_replaced(value: Json, route: bytes, other: Json) -> Json:
    """Each byte of `route` picks the key or index to follow."""
    if not route or not value or not isinstance(value, dict | list):
        return other
    copy = value.copy()
    key = (list(value) if isinstance(value, dict) else range(len(value)))[route[0] % len(value)]
    copy[key] = with_one_value_replaced(value[key], route[1:], other)
    return copy


def compaction_trials(id: str, tool: Tool) -> Trials:
    """A listing of the right shape, and the same listing with one value replaced by anything."""
    assert tool.compaction
    whole, item, items_key = tool.compaction
    bodies = _shaped(item)
    if items_key:
        bodies = st.fixed_dictionaries({items_key: bodies}, optional=dict.fromkeys(whole.plain, scalars))

    def trial(drawn: tuple[Json, bytes, Json]) -> list[Case]:
        pair = drawn[0], with_one_value_replaced(*drawn)
        return [predict(id, tool, tool.smallest, [_reply(200, _encoded(body))]) for body in pair]

    return st.tuples(bodies, st.binary(max_size=5), json_values(depth=1)).map(trial)


def feed_trials(id: str, tool: Tool) -> Trials:
    """Every page of one feed: together they hold its issues in order, or hit the scan limit."""

    def trial(drawn: tuple[list[tuple[bool, int]], int]) -> list[Case]:
        runs, limit = drawn
        marks = [is_pull for is_pull, length in runs for _ in range(length)]
        feed: list[Json] = [
            {"number": n} | ({"pull_request": {}} if is_pull else {}) for n, is_pull in enumerate(marks, 1)
        ]

        def respond(request: ExpectedRequest) -> Answer:
            return _reply(200, _encoded(page_of(feed, request)))

        last = min(marks.count(False) // limit + 1, MAX_SCANNED_PAGES)
        calls = (tool.smallest | {"limit": limit, "page": page} for page in range(1, last + 1))
        return [predict(id, tool, params, respond) for params in calls]

    runs = st.lists(st.tuples(st.booleans(), st.integers(1, 12)), max_size=8)
    return st.tuples(runs, st.integers(1, 6)).map(trial)
