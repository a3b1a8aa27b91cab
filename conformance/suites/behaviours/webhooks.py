"""Checks the behaviour `webhook` with a case for each row of the contract's tables, and random bodies."""

from collections.abc import Iterator
from functools import partial, reduce
from itertools import permutations

from conformance.contract.characters import BLANKS, WHITESPACE
from conformance.contract.model import Tool
from conformance.contract.requirements import guest as req
from conformance.contract.stock import stock_case
from conformance.contract.webhooks import COPIED_AS_IS, COPIED_IF_STRING, EVENT_TYPES
from conformance.core.cases import Case
from conformance.core.jsonvalue import Json
from conformance.core.trial import Call
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.behaviours.webhook_payloads import payload_checks
from conformance.suites.properties import strategies as st
from conformance.suites.properties.calls import BROAD_WEIGHT, Calls, Property
from conformance.suites.properties.text import any_text, json_values, with_one_value_replaced

Webhook = dict[str, Json]

SOURCES = COPIED_IF_STRING | COPIED_AS_IS
_WEBHOOK_PATHS = [
    "action", "issue.pull_request", *(path for paths in SOURCES.values() for path in paths),
    *SOURCES, "event", "event_type", "delivery_id",
]  # fmt: skip
"""The places in a webhook's body that the contract reads, or that a guest may confuse with those."""
OTHER_EVENTS = (
    "push",
    "ping",
    "workflow_run",
    "issue",
    "Issues",
    "pull_request_target",
    "constructor",
    "é.x",
)
_VALUES_OF_EVERY_TYPE: list[Json] = [
    None,
    False,
    True,
    0,
    7,
    2**53 + 1,
    "",
    " É😀\n" * 300,
    [],
    ["a"],
    {},
    {"a": None},
]


def nest(path: str, value: Json) -> dict[str, Json]:
    """Builds the objects that hold `value` at a dotted path."""
    outer, *inner = path.split(".")
    return {outer: nest(".".join(inner), value) if inner else value}


def merged(first: dict[str, Json], second: dict[str, Json]) -> dict[str, Json]:
    shared = [key for key in second if isinstance(first.get(key), dict) and isinstance(second[key], dict)]
    return first | second | {key: merged(first[key], second[key]) for key in shared}


def _webhook(body: Json, event: str = "issues", **headers: str) -> Webhook:
    return {"headers": {"X-GitHub-Event": event, **headers}, "body_json": body}


def fixed_checks(tool: Tool) -> Iterator[Check]:
    yield from payload_checks(tool)
    for label, webhooks in _webhooks():
        id = f"webhooks/{tool.name}/{label}"
        yield CaseCheck(id, tool.name, partial(_cases, id, tool, webhooks))


def _cases(id: str, tool: Tool, webhooks: list[Webhook]) -> Iterator[Case]:
    for webhook in webhooks:
        yield stock_case(id, tool, tool.smallest | {"webhook": webhook})


def _webhooks() -> Iterator[tuple[str, list[Webhook]]]:
    paths = [path for sources in SOURCES.values() for path in sources]
    full = reduce(merged, (nest(path, f"the {path}") for path in paths)) | {"action": "opened"}
    on_pull = {"issue": {"number": 5, "pull_request": {}}}

    for number, event in enumerate((*EVENT_TYPES, *OTHER_EVENTS)):
        bodies: list[Json] = [{}, {"action": "created"}, on_pull, on_pull | {"action": "edited"}, full]
        yield (
            f"event/{event if event in EVENT_TYPES else f'other-{number}'}",
            [_webhook(body, event) for body in bodies],
        )
    yield "action", [_webhook({"action": value}) for value in _VALUES_OF_EVERY_TYPE]
    yield (
        "pull-request-key",
        [
            _webhook(body, "issue_comment")
            for value in _VALUES_OF_EVERY_TYPE
            for body in (
                {"issue": {"number": 5, "pull_request": value}},
                {"issue": value, "pull_request": {}},
            )
        ],
    )
    yield (
        "pr-number-order",
        [_webhook(on_pull | nest("pull_request.number", value)) for value in _VALUES_OF_EVERY_TYPE],
    )
    yield (
        "pr-number-from-issue",
        [
            _webhook(body)
            for value in _VALUES_OF_EVERY_TYPE
            for body in (merged(on_pull, nest("issue.number", value)), on_pull | {"pull_request": value})
        ]
        + [_webhook({"issue": {"pull_request": {}}, "number": 6})],
    )
    yield from _headers()
    for key in (*SOURCES, "event", "event_type", "delivery_id"):
        delivered = {"X-GitHub-Delivery": "d-1"}
        # A key that the body already has must not be overwritten by the derived value.
        yield f"{key}/kept", [_webhook(full | {key: value}, **delivered) for value in _VALUES_OF_EVERY_TYPE]
    for key, sources in SOURCES.items():
        places = [
            ".".join(path.split(".")[:depth]) for path in sources for depth in range(1, path.count(".") + 2)
        ]
        yield (
            f"{key}/source",
            [_webhook(nest(place, value)) for place in places for value in _VALUES_OF_EVERY_TYPE],
        )
        if len(sources) > 1:
            yield (
                f"{key}/first-source-decides",
                [
                    _webhook(nest(second, "second") | body)
                    for first, second in permutations(sources, 2)
                    for body in (
                        *(nest(first, value) for value in (None, 7, "", "first")),
                        {first.split(".")[0]: {}},
                    )
                ],
            )


def _headers() -> Iterator[tuple[str, list[Webhook]]]:
    yield "event/blanks-alone", [_webhook({}, blank) for blank in ("", *BLANKS, "\ufeff")]
    yield "event/blanks-around", [_webhook({}, f"{blank}issues{blank}") for blank in (*BLANKS, "\ufeff")]
    yield "delivery", [_webhook({}, **{"X-GitHub-Delivery": value}) for value in ("", " ", " A-b\n", "7")]
    yield (
        "header-names",
        [
            {"headers": {spell("X-GitHub-Event"): "push", spell("X-GitHub-Delivery"): "d-1"}, "body_json": {}}
            for spell in (
                str.lower,
                str.upper,
                str.swapcase,
                lambda name: name.replace("-", "_"),
                " {}".format,
            )
        ],
    )
    yield "other-headers", [_webhook({}, **{"X-Hub-Signature-256": "sha256=0", "X-GitHub-Event-Id": "push"})]
    yield "like-named-headers", [_webhook({}, **{"x-github-event": value}) for value in ("issues", "push")]


def webhook_calls(tool: Tool) -> Calls:
    """Sends a webhook, and then the same one with a value in its body replaced by anything."""
    # Every fifth whitespace character is enough here, since fixed checks try them all.
    padded = st.tuples(st.sampled_from(list(EVENT_TYPES)), st.sampled_from(["", *WHITESPACE[::5]]))
    event = _header("X-GitHub-Event", st.just("issue_comment") | padded.map("".join) | any_text)
    delivery = st.just(dict[str, str]()) | _header("X-GitHub-Delivery", any_text)
    # The first two paths decide the event's type, so they are drawn more often.
    paths = st.sampled_from(_WEBHOOK_PATHS[:2]) | st.sampled_from(_WEBHOOK_PATHS)
    bodies = st.lists(st.builds(nest, paths, json_values(depth=1)), max_size=10)

    def calls(drawn: tuple[dict[str, str], dict[str, str], list[Json], bytes, Json]) -> list[Call]:
        event, delivery, parts, selectors, other = drawn
        body = reduce(merged, parts, dict[str, Json]())
        pair = body, with_one_value_replaced(body, selectors, other)
        return [
            Call(tool.name, {"webhook": {"headers": event | delivery, "body_json": each}}) for each in pair
        ]

    return st.tuples(event, delivery, bodies, st.binary(max_size=3), json_values(depth=1)).map(calls)


def _header(name: str, values: st.Strategy[str]) -> st.Strategy[dict[str, str]]:
    names = st.sampled_from([name, name.lower(), name.upper()])
    return st.tuples(names, values).map(lambda pair: dict([pair]))


_REQUIREMENTS = (req.WEBHOOK_PAYLOAD, req.WEBHOOK_TYPE, req.WEBHOOK_INPUT)
ANY_BODY = Property("any-body", "webhooks", _REQUIREMENTS, webhook_calls, BROAD_WEIGHT)
