"""Two things at once: a reply's fields crossed with one another, and with the params of the call."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from conformance.contract.compaction import MAX_ITEMS
from conformance.contract.model import Params
from conformance.contract.reply_shapes import ReplyShape
from conformance.core.jsonvalue import Json
from conformance.suites.cases.real_values import pool_named, subjects_of, with_valid
from conformance.suites.replies.echoes import (
    Dealer,
    Spot,
    all_prose,
    as_sent,
    builder,
    facts_of,
    real,
)
from conformance.suites.replies.lists import page_in
from conformance.suites.replies.samples import branch_for, value_at, with_value
from conformance.suites.replies.tables import subjects
from conformance.suites.replies.turns import Draft, Turn

_OBJECTS = 12
_ITEMS = 24
_REAL_CALLS = 4
_FEW_CHOICES = 5
_NAMES = ("ref", "title", "label", "artifact", "path")
_KEPT_URLS = ("html_url", "repository_url")


def drafts(turn: Turn) -> Iterator[Draft]:
    random = Random(turn.tool.canonical)
    if page := page_in(turn.shape, turn.fullest):
        yield from _pages(turn, *page, random)
    if not page or (page[0] and "state" in turn.fullest):  # A combined status is an object and a page.
        yield from _objects(turn, random)
    if not turn.tool.compaction and not turn.tool.graphql:
        yield from _unset(turn)


def _choices(turn: Turn) -> Iterator[list[Params]]:
    """For each optional param, a call with each of its choices."""
    for name, sample in turn.every_param.items():
        field = turn.tool.fields[name]
        if field.rule != "limit" and (field.values or name not in turn.tool.smallest):
            yield [
                {name: value} for value in field.values or ((True, False) if sample is True else (sample,))
            ]


def _real_params(turn: Turn, random: Random) -> Params:
    tool = turn.tool
    texts = {
        name: subject for name, subject in subjects_of(tool).items() if tool.fields[name].type == "string"
    }
    picks = {name: random.choice(pool_named(subject)) for name, subject in texts.items()}
    return with_valid(tool, turn.every_param, picks)


def _objects(turn: Turn, random: Random) -> Iterator[Draft]:
    body, tool = turn.roomy, turn.tool
    build, deal = builder(turn.shape, body), Dealer(random)
    calls = [{}, turn.every_param, *(turn.every_param | choice for some in _choices(turn) for choice in some)]
    count = _OBJECTS if isinstance(body, dict) and len(body) > 4 and not tool.alias_of else _REAL_CALLS
    for number in range(count if tool.access == "write" else count * 2):
        params = _real_params(turn, random) if number % 4 == 3 else calls[number % len(calls)]
        facts = facts_of(tool, tool.smallest | params)
        yield Draft(build(deal.mixed(facts, all_prose())), params=params, plain=body)


def _pages(turn: Turn, place: tuple[str | int, ...], shape: ReplyShape, random: Random) -> Iterator[Draft]:
    tool, size = turn.tool, turn.page_size(MAX_ITEMS)
    item = _without_links(value_at(turn.roomy, place)[0])
    build, deal = builder(shape, item), Dealer(random)
    plain = with_value(turn.roomy, place, [item])

    def page(items: list[Json], calls: list[Params]) -> Iterator[Draft]:
        ids = random.sample(range(1, len(items) + 1), len(items))
        if isinstance(item, dict) and type(item.get("id")) is int:
            items = [each | {"id": id} for each, id in zip(items, ids, strict=True)]
        body = with_value(turn.roomy, place, items)
        body = body | {"total_count": len(items)} if place and "total_count" in body else body
        malformed = not turn.shape.allows(body)
        return (Draft(body, params=params | size, malformed=malformed, plain=plain) for params in calls)

    def mixed(params: Params, count: int, prose: str = "") -> list[Json]:
        facts = facts_of(tool, tool.smallest | params)
        return [build(deal.mixed(facts, prose)) for _ in range(count)]

    items = mixed(turn.every_param, _ITEMS)
    yield from page(items, [{}, turn.every_param])
    if tool.alias_of or turn.suffix:
        return
    for choices in _choices(turn):
        # A param of many choices has a page of a third of the size, which keeps a component's run short.
        yield from page(items[:: 1 if len(choices) <= _FEW_CHOICES else 3], choices)
    yield from page(mixed(turn.every_param, _ITEMS // 2, all_prose()), [{}])
    yield from page([build(partial(_real, index)) for index in range(_most_real(build))], [{}])
    for series in subjects().series:
        yield from page([build(partial(_named, name)) for name in series], [{}])
    for params in (_real_params(turn, random) for _ in range(_REAL_CALLS)):
        yield from page(mixed(params, 4), [params])


def _real(index: int, spot: Spot) -> Json:
    known = real(spot.subject)
    return as_sent(spot, known[index % len(known)]) if known else spot.usual


def _most_real(build: Callable[[Callable[[Spot], Json]], Json]) -> int:
    """How many items it takes for each field to hold each of its real values."""
    counts = [1]

    def note(spot: Spot) -> Json:
        counts.append(len(real(spot.subject)))
        return spot.usual

    build(note)
    return min(max(counts), MAX_ITEMS - 1)


def _named(name: str, spot: Spot) -> Json:
    return name if spot.subject in _NAMES else spot.usual


def _without_links(value: Json) -> Json:
    """They are most of an item's bytes."""
    if isinstance(value, dict):
        kept = (key for key in value if key in _KEPT_URLS or not key.endswith(("_url", "_links", "node_id")))
        return {key: _without_links(value[key]) for key in kept}
    return [*map(_without_links, value)] if isinstance(value, list) else value


def _unset(turn: Turn) -> Iterator[Draft]:
    """GitHub sends null for fields that its description only calls optional, such as an outdated `line`."""
    page = page_in(turn.shape, turn.roomy)
    place, shape = ((*page[0], 0), page[1]) if page else ((), turn.shape)
    item = value_at(turn.roomy, place)
    fields = branch_for(shape, item).fields
    keys = [key for key, field in fields.items() if field.optional and not field.nullable and key in item]
    # Of any two keys, one is null in some reply in which the other is not.
    for bit in range(len(keys).bit_length()):
        for side in (0, 1):
            if nulls := {key: None for index, key in enumerate(keys) if index >> bit & 1 == side}:
                yield Draft(with_value(turn.roomy, place, item | nulls), malformed=True, plain=turn.roomy)
