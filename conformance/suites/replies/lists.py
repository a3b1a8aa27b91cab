"""Lists as they really come: unsorted, with repeats, a page long and longer, the odd item in any place."""

from collections.abc import Callable, Iterator
from itertools import islice

from conformance.contract.compaction import MAX_ITEMS, Place
from conformance.contract.reply_shapes import ReplyShape
from conformance.core.jsonvalue import Json
from conformance.suites.replies.headers import sent_with
from conformance.suites.replies.samples import (
    branch_for,
    completed,
    key_at,
    scalars_in,
    value_at,
    with_each,
    with_value,
)
from conformance.suites.replies.tables import words
from conformance.suites.replies.texts import written_places
from conformance.suites.replies.turns import Draft, Turn

_DEFAULT_PAGE = 30
_LONGEST = 1001
"""Over the most that GitHub lists at once, the 1,000 entries of a folder."""
_CAPS = (250, 300, 1000)
"""Where GitHub ends a list that has no pages."""
_LONG = 121
_PLACES = (0, MAX_ITEMS // 2, MAX_ITEMS - 1)
_NEXT = {
    "link": '<$root/repositories/1/items?page=2>; rel="next", <$root/repositories/1/items?page=9>; rel="last"'
}
_COUNTS = ("integer", "int64", "number")

Grow = Callable[[ReplyShape, Json], list[Json]]


def lists_in(shape: ReplyShape, value: Json, level: int = 0, place: Place = ()) -> dict[Place, ReplyShape]:
    """The lists that lie within `level` others, each with the shape of its items."""
    shape = branch_for(shape, value)
    if isinstance(value, list) and value:
        item = shape.members[0]
        return lists_in(item, value[0], level - 1, (*place, 0)) if level else {place: item}
    found: dict[Place, ReplyShape] = {}
    for key in filter(shape.fields.__contains__, value) if isinstance(value, dict) else ():
        found |= lists_in(shape.fields[key], value[key], level, (*place, key))
    return found


def page_in(shape: ReplyShape, body: Json) -> tuple[Place, ReplyShape] | None:
    """The list that is the point of a reply."""
    counted = isinstance(body, dict) and "total_count" in body
    pages = (
        (place, item)
        for place, item in lists_in(shape, body).items()
        if not place or place[-1] == "nodes" or (counted and len(place) == 1 and item.kind == "object")
    )
    return next(pages, None)


def drafts(turn: Turn) -> Iterator[Draft]:
    yield Draft(turn.fullest)
    for shape in turn.shape.branches:
        is_own = shape is branch_for(turn.shape, turn.fullest)
        body = turn.fullest if is_own else completed(shape, turn.fullest, fullest=True)
        page = page_in(shape, body)
        for level in (0, 1):
            if places := lists_in(shape, body, level):
                mixed = _grown(body, places, _unsorted)
                yield Draft(mixed, params=turn.every_param | turn.page_size(MAX_ITEMS), plain=body)
                yield _draft(
                    turn, body, _grown(body, places, _many(_LONGEST if page and not level else _LONG))
                )
        if page:
            yield from _pages(turn, body, *page)


def _pages(turn: Turn, body: Json, place: Place, shape: ReplyShape) -> Iterator[Draft]:
    item = value_at(body, place)[0]
    items = ranked(shape, _slim(item, 24), MAX_ITEMS)

    def page(items: list[Json], total: int, link: dict[str, str], size: int | None = MAX_ITEMS) -> Draft:
        whole = with_value(body, place, items)
        whole = whole | {"total_count": total} if place and "total_count" in whole else whole
        params = turn.page_size(size) if size else {}
        return _draft(turn, body, whole, headers=sent_with(turn, link), params=params)

    yield page([], 0, {})
    yield page([], 270, {})
    yield page(items[:_DEFAULT_PAGE], 270, _NEXT, None)
    yield page(items[:2], 2, {}, 2)
    yield page(items[:3], 18, _NEXT, 2)
    for index, total, link in zip(_PLACES, (40_000, MAX_ITEMS, 900), (_NEXT, {}, _NEXT), strict=True):
        yield page(with_value(items, (index,), _hollow(shape, item)), total, link)
    for cap in () if turn.page_size(1) or turn.tool.graphql else _CAPS:
        yield page(_many(cap)(shape, item), cap, {}, None)
    few_fields = [_slim(each, 4) for each in items]
    for stray in _strays(turn):
        yield from (page(with_value(few_fields, (index,), stray), MAX_ITEMS, {}) for index in _PLACES)


def _strays(turn: Turn) -> list[Json]:
    """Items that the tool must drop, or fail on."""
    if compaction := turn.tool.compaction:
        return [None, *({key: [7]} for key in islice(compaction.item.nested, 2))]
    return [{"pull_request": {}}] if turn.scans else []


def _draft(turn: Turn, plain: Json, body: Json, **rest: Json) -> Draft:
    """The items of a long list have few fields, which the description may not allow."""
    return Draft(body, malformed=not turn.shape.allows(body), plain=plain, **rest)


def _grown(body: Json, places: dict[Place, ReplyShape], grow: Grow) -> Json:
    return with_each(body, places, lambda items, shape: grow(shape, items[0]))


def _unsorted(shape: ReplyShape, item: Json) -> list[Json]:
    """In no order by any field, with one item that supersedes another and one that comes three times."""
    items = ranked(shape, item, 4)
    scalars = scalars_in(shape, items[1])
    later: dict[Place, ReplyShape] = {
        place: each for place, each in scalars if len(place) == 1 and each.kind in (*_COUNTS, "date-time")
    }
    return [*items, with_each(items[1], later, lambda old, each: _ranked(each, old, 9)), items[0], items[0]]


def _many(count: int) -> Grow:
    return lambda shape, item: ranked(shape, _slim(item, 3), count)


def ranked(shape: ReplyShape, item: Json, count: int) -> list[Json]:
    """Copies that differ in their numbers, times, states and names, and are in no order by any."""
    written = written_places(shape, item)
    places = {
        place: scalar
        for place, scalar in scalars_in(shape, item)
        if len(place) <= 2
        and (scalar.kind != "string" or place in written or not place or key_at(place) in ("id", "state"))
        and scalar.kind not in ("uri", "email", "bounded-string", "bounded-integer")
    }
    copies = []
    for index in range(count):
        copy, rank = item, index - index % 4 + (2, 1, 3, 0)[index % 4]
        for place, scalar in places.items():
            known = words(branch_for(shape, item).name, "state") if place == ("state",) else []
            new = known[rank % len(known)] if known and scalar.kind == "string" else None
            copy = with_value(copy, place, new or _ranked(scalar, value_at(item, place), rank))
        copies.append(copy)
    return copies


def _ranked(shape: ReplyShape, value: Json, rank: int) -> Json:
    if shape.kind in _COUNTS:
        return value + rank
    if shape.kind == "date-time":
        return f"{2010 + rank % 16}{value[4:]}"
    if shape.kind == "enum":
        return shape.values[rank % len(shape.values)]
    return bool(rank % 2) if shape.kind == "boolean" else f"{'aBcD'[rank % 4]}{rank}-{value}"


def _slim(item: Json, count: int) -> Json:
    """Its first fields that are no URLs, so that a hundred items stay small."""
    if not isinstance(item, dict):
        return item[:0] if isinstance(item, list) else item
    kept = (key for key in item if not key.endswith(("url", "node_id", "_links")))
    return {key: _slim(item[key], 3) for key in islice(kept, count)}


def _hollow(shape: ReplyShape, item: Json) -> Json:
    """With as little as the description allows."""
    fields = branch_for(shape, item).fields
    if not fields:
        return item
    return {key: None if field.nullable else item[key] for key, field in fields.items() if not field.optional}
