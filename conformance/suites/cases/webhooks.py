"""The checks of the behaviour `webhook`, which try each row of the contract's tables."""

from collections.abc import Iterator
from functools import partial, reduce
from itertools import permutations

from conformance.contract.characters import BLANKS
from conformance.contract.model import Tool
from conformance.contract.stock import stock_case
from conformance.contract.webhooks import COPIED_AS_IS, COPIED_IF_STRING, EVENT_TYPES
from conformance.core.cases import Case
from conformance.core.jsonvalue import Json
from conformance.engine.checks import CaseCheck, Check

Webhook = dict[str, Json]

SOURCES = COPIED_IF_STRING | COPIED_AS_IS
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


def webhook_checks(tool: Tool) -> Iterator[Check]:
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
