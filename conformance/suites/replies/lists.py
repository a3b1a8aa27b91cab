"""Serves lists as they really come: unsorted, with repeats, longer than a page, or with an odd item."""

from collections.abc import Callable, Iterator
from itertools import islice

from conformance.contract.compaction import MAX_ITEMS
from conformance.core.jsonvalue import (
    Json,
    Place,
    key_at,
    value_at,
    with_value,
    with_values,
)
from conformance.core.shape import Shape
from conformance.core.trial import Call
from conformance.suites.replies.headers import reply_headers
from conformance.suites.replies.samples import ReplySamples
from conformance.suites.replies.tables import words
from conformance.suites.replies.texts import free_text_places

_DEFAULT_PAGE = 30
_LONGEST = 1001
"""This is one more than the most that GitHub lists at once, the 1,000 entries of a folder."""
_CAPS = (250, 300, 1000)
"""GitHub cuts off lists that have no pages at these lengths."""
_LONG = 121
_INDEXES = (0, MAX_ITEMS // 2, MAX_ITEMS - 1)
"""The first, middle and last index of a full page."""
_NEXT_PAGE_LINK = {
    "link": '<$root/repositories/1/items?page=2>; rel="next", <$root/repositories/1/items?page=9>; rel="last"'
}
_COUNTS = ("integer", "int64", "number")

Grow = Callable[[Shape, Json], list[Json]]


def lists_in(shape: Shape, value: Json, level: int = 0, place: Place = ()) -> dict[Place, Shape]:
    """Finds the lists that are nested in exactly `level` other lists, each with the shape of its items."""
    shape = shape.branch_for(value)
    if isinstance(value, list) and value:
        item = shape.item
        return lists_in(item, value[0], level - 1, (*place, 0)) if level else {place: item}
    found: dict[Place, Shape] = {}
    for key in filter(shape.fields.__contains__, value) if isinstance(value, dict) else ():
        found |= lists_in(shape.fields[key], value[key], level, (*place, key))
    return found


def page_in(shape: Shape, body: Json) -> tuple[Place, Shape] | None:
    """The place of a reply's main list and the shape of its items, if the reply is a page."""
    counted = isinstance(body, dict) and "total_count" in body
    pages = (
        (place, item)
        for place, item in lists_in(shape, body).items()
        if not place or place[-1] == "nodes" or (counted and len(place) == 1 and item.kind == "object")
    )
    return next(pages, None)


def calls(samples: ReplySamples) -> Iterator[Call]:
    yield samples.call(samples.maximal)
    for shape in samples.shape.branches:
        is_own = shape is samples.shape.branch_for(samples.maximal)
        body = samples.maximal if is_own else shape.example(samples.maximal, maximal=True)
        page = page_in(shape, body)
        for level in (0, 1):
            if places := lists_in(shape, body, level):
                mixed = _with_longer_lists(body, places, _unsorted)
                yield samples.call(
                    mixed, params=samples.every_param | samples.page_size(MAX_ITEMS), plain=body
                )
                yield _call(
                    samples,
                    body,
                    _with_longer_lists(body, places, _many(_LONGEST if page and not level else _LONG)),
                )
        if page:
            yield from _pages(samples, body, *page)


def _pages(samples: ReplySamples, body: Json, place: Place, shape: Shape) -> Iterator[Call]:
    item = value_at(body, place)[0]
    items = distinct_copies(shape, _slim(item, 24), MAX_ITEMS)

    def page(items: list[Json], total: int, link: dict[str, str], size: int | None = MAX_ITEMS) -> Call:
        whole = with_value(body, place, items)
        whole = whole | {"total_count": total} if place and "total_count" in whole else whole
        params = samples.page_size(size) if size else {}
        return _call(samples, body, whole, headers=reply_headers(samples, link), params=params)

    yield page([], 0, {})
    yield page([], 270, {})
    yield page(items[:_DEFAULT_PAGE], 270, _NEXT_PAGE_LINK, None)
    yield page(items[:2], 2, {}, 2)
    yield page(items[:3], 18, _NEXT_PAGE_LINK, 2)
    for index, total, link in zip(
        _INDEXES, (40_000, MAX_ITEMS, 900), (_NEXT_PAGE_LINK, {}, _NEXT_PAGE_LINK), strict=True
    ):
        yield page(with_value(items, (index,), _minimal(shape, item)), total, link)
    for cap in () if samples.page_size(1) or samples.tool.graphql else _CAPS:
        yield page(_many(cap)(shape, item), cap, {}, None)
    few_fields = [_slim(each, 4) for each in items]
    for bad in _bad_items(samples):
        yield from (page(with_value(few_fields, (index,), bad), MAX_ITEMS, {}) for index in _INDEXES)


def _bad_items(samples: ReplySamples) -> list[Json]:
    """Items that the tool must drop, or fail on."""
    if compaction := samples.tool.compaction:
        return [None, *({key: [7]} for key in islice(compaction.item.nested, 2))]
    return list(samples.tool.logic.skipped_items)


def _call(samples: ReplySamples, plain: Json, body: Json, **rest: Json) -> Call:
    """Builds the call, and marks its reply as malformed if the shortened items lack required fields."""
    return samples.call(body, malformed=not samples.shape.allows(body), plain=plain, **rest)


def _with_longer_lists(body: Json, places: dict[Place, Shape], grow: Grow) -> Json:
    return with_values(
        body, {place: grow(shape, value_at(body, place)[0]) for place, shape in places.items()}
    )


def _unsorted(shape: Shape, item: Json) -> list[Json]:
    """Returns items that are not sorted by any field.

    One is a newer copy of another, and one comes thrice.
    """
    items = distinct_copies(shape, item, 4)
    scalars = shape.scalars_in(items[1])
    later: dict[Place, Json] = {
        place: _scalar_for_rank(each, value_at(items[1], place), 9)
        for place, each in scalars
        if len(place) == 1 and each.kind in (*_COUNTS, "date-time")
    }
    return [*items, with_values(items[1], later), items[0], items[0]]


def _many(count: int) -> Grow:
    return lambda shape, item: distinct_copies(shape, _slim(item, 3), count)


def distinct_copies(shape: Shape, item: Json, count: int) -> list[Json]:
    """Returns copies of an item that differ in numbers, times, states and names, and are sorted by none."""
    written = free_text_places(shape, item)
    places = {
        place: scalar
        for place, scalar in shape.scalars_in(item)
        if len(place) <= 2
        and (scalar.kind != "string" or place in written or not place or key_at(place) in ("id", "state"))
        and scalar.kind not in ("uri", "email", "bounded-string", "bounded-integer")
    }
    states = words(shape.branch_for(item).name, "state") if ("state",) in places else []
    copies = [item] * count
    for place, scalar in places.items():
        value, is_a_state = value_at(item, place), place == ("state",) and scalar.kind == "string"
        for index, copy in enumerate(copies):
            # Each four ranks are shuffled, so that the copies neither rise nor fall.
            rank = index - index % 4 + (2, 1, 3, 0)[index % 4]
            state = states[rank % len(states)] if states and is_a_state else None
            copies[index] = with_value(copy, place, state or _scalar_for_rank(scalar, value, rank))
    return copies


def _scalar_for_rank(shape: Shape, value: Json, rank: int) -> Json:
    """Returns a variation of a scalar that depends on `rank`."""
    if shape.kind in _COUNTS:
        return value + rank
    if shape.kind == "date-time":
        return f"{2010 + rank % 16}{value[4:]}"
    if shape.kind == "enum":
        return shape.values[rank % len(shape.values)]
    return bool(rank % 2) if shape.kind == "boolean" else f"{'aBcD'[rank % 4]}{rank}-{value}"


def _slim(item: Json, count: int) -> Json:
    """Keeps the first fields of an item that are not URLs, so that a hundred items stay small."""
    if not isinstance(item, dict):
        return item[:0] if isinstance(item, list) else item
    kept = (key for key in item if not key.endswith(("url", "node_id", "_links")))
    return {key: _slim(item[key], 3) for key in islice(kept, count)}


def _minimal(shape: Shape, item: Json) -> Json:
    """The item with only its required fields, and with null wherever the description allows it."""
    fields = shape.branch_for(item).fields
    if not fields:
        return item
    return {key: None if field.nullable else item[key] for key, field in fields.items() if not field.optional}
