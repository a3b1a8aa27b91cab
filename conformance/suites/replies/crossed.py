"""Combines the values of a reply's fields and of the params, to find faults that need two conditions."""

from collections.abc import Iterator
from functools import partial
from random import Random

from conformance.contract.compaction import MAX_ITEMS
from conformance.contract.model import Params
from conformance.core.jsonvalue import Json, Place, value_at, with_value
from conformance.core.shape import Shape
from conformance.core.trial import Call
from conformance.suites.cases.real_values import pool_named, subjects_of, with_valid_changes
from conformance.suites.replies.leaves import (
    Builder,
    Leaf,
    ValuePicker,
    all_prose,
    as_sent,
    builder,
    facts_of,
    realistic_values,
)
from conformance.suites.replies.lists import page_in
from conformance.suites.replies.samples import ReplySamples
from conformance.suites.replies.tables import subjects

_OBJECT_REPLIES = 12
_ITEMS_PER_PAGE = 24
_REAL_CALLS = 4
_FEW_CHOICES = 5
_NAMES = ("ref", "title", "label", "artifact", "path")
_KEPT_URLS = ("html_url", "repository_url")


def calls(samples: ReplySamples) -> Iterator[Call]:
    random = Random(samples.tool.canonical)
    if page := page_in(samples.shape, samples.maximal):
        yield from _pages(samples, *page, random)
    # A combined status is both an object and a page.
    if not page or (page[0] and "state" in samples.maximal):
        yield from _objects(samples, random)
    if not samples.tool.compaction and not samples.tool.graphql:
        yield from _null_optional_calls(samples)


def _choices(samples: ReplySamples) -> Iterator[list[Params]]:
    """For each optional param or enum, gives the params that set it to each of its choices."""
    for name, sample in samples.every_param.items():
        field = samples.tool.fields[name]
        if field.rule != "limit" and (field.values or name not in samples.tool.smallest):
            yield [
                {name: value} for value in field.values or ((True, False) if sample is True else (sample,))
            ]


def _real_params(samples: ReplySamples, random: Random) -> Params:
    tool = samples.tool
    texts = {
        name: subject for name, subject in subjects_of(tool).items() if tool.fields[name].type == "string"
    }
    picks = {name: random.choice(pool_named(subject)) for name, subject in texts.items()}
    return with_valid_changes(tool, samples.every_param, picks)


def _objects(samples: ReplySamples, random: Random) -> Iterator[Call]:
    body, tool = samples.shallow_maximal, samples.tool
    build, picker = builder(samples.shape, body), ValuePicker(random)
    some_params = [
        {},
        samples.every_param,
        *(samples.every_param | choice for some in _choices(samples) for choice in some),
    ]
    count = _OBJECT_REPLIES if isinstance(body, dict) and len(body) > 4 and not tool.alias_of else _REAL_CALLS
    for number in range(count if tool.access == "write" else count * 2):
        params = _real_params(samples, random) if number % 4 == 3 else some_params[number % len(some_params)]
        facts = facts_of(tool, tool.smallest | params)
        yield samples.call(build(picker.mixed(facts, all_prose())), params=params, plain=body)


def _pages(samples: ReplySamples, place: Place, shape: Shape, random: Random) -> Iterator[Call]:
    tool, size = samples.tool, samples.page_size(MAX_ITEMS)
    item = _without_links(value_at(samples.shallow_maximal, place)[0])
    build, picker = builder(shape, item), ValuePicker(random)
    plain = with_value(samples.shallow_maximal, place, [item])

    def page(items: list[Json], some_params: list[Params]) -> Iterator[Call]:
        ids = random.sample(range(1, len(items) + 1), len(items))
        if isinstance(item, dict) and type(item.get("id")) is int:
            items = [each | {"id": id} for each, id in zip(items, ids, strict=True)]
        body = with_value(samples.shallow_maximal, place, items)
        body = body | {"total_count": len(items)} if place and "total_count" in body else body
        malformed = not samples.shape.allows(body)
        return (
            samples.call(body, params=params | size, malformed=malformed, plain=plain)
            for params in some_params
        )

    def mixed(params: Params, count: int, prose: str = "") -> list[Json]:
        facts = facts_of(tool, tool.smallest | params)
        return [build(picker.mixed(facts, prose)) for _ in range(count)]

    items = mixed(samples.every_param, _ITEMS_PER_PAGE)
    yield from page(items, [{}, samples.every_param])
    if tool.alias_of or samples.suffix:
        return
    for choices in _choices(samples):
        # A param with many values gets a third of the page, which keeps a component's run short.
        yield from page(items[:: 1 if len(choices) <= _FEW_CHOICES else 3], choices)
    yield from page(mixed(samples.every_param, _ITEMS_PER_PAGE // 2, all_prose()), [{}])
    yield from page(
        [build(partial(_realistic_value, index)) for index in range(_items_for_all_values(build))], [{}]
    )
    for series in subjects().series:
        yield from page([build(partial(_named, name)) for name in series], [{}])
    for params in (_real_params(samples, random) for _ in range(_REAL_CALLS)):
        yield from page(mixed(params, 4), [params])


def _realistic_value(index: int, leaf: Leaf) -> Json:
    known = realistic_values(leaf.subject)
    return as_sent(leaf, known[index % len(known)]) if known else leaf.usual


def _items_for_all_values(build: Builder) -> int:
    """Returns how many items a page needs for each field to hold each of its realistic values."""
    counts = [1]

    def note(leaf: Leaf) -> Json:
        counts.append(len(realistic_values(leaf.subject)))
        return leaf.usual

    build(note)
    return min(max(counts), MAX_ITEMS - 1)


def _named(name: str, leaf: Leaf) -> Json:
    return name if leaf.subject in _NAMES else leaf.usual


def _without_links(value: Json) -> Json:
    """Leaves out the URLs and node ids, which make up most of an item's bytes."""
    if isinstance(value, dict):
        kept = (key for key in value if key in _KEPT_URLS or not key.endswith(("_url", "_links", "node_id")))
        return {key: _without_links(value[key]) for key in kept}
    return [*map(_without_links, value)] if isinstance(value, list) else value


def _null_optional_calls(samples: ReplySamples) -> Iterator[Call]:
    """Sets optional fields to null.

    GitHub does that where its description does not allow it, as for `line`.
    """
    page = page_in(samples.shape, samples.shallow_maximal)
    place, shape = ((*page[0], 0), page[1]) if page else ((), samples.shape)
    item = value_at(samples.shallow_maximal, place)
    fields = shape.branch_for(item).fields
    keys = [key for key, field in fields.items() if field.optional and not field.nullable and key in item]
    # Each bit of a key's index splits the keys in two, so any two keys are on opposite sides at least once.
    for bit in range(len(keys).bit_length()):
        for side in (0, 1):
            if nulls := {key: None for index, key in enumerate(keys) if index >> bit & 1 == side}:
                yield samples.call(
                    with_value(samples.shallow_maximal, place, item | nulls),
                    malformed=True,
                    plain=samples.shallow_maximal,
                )
