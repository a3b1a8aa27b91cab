"""Serves every null, absent field, enum value, boolean, empty list and branch of a shape in a few replies."""

from collections.abc import Iterator, Sequence
from random import Random

from conformance.core.jsonvalue import ABSENT, Json
from conformance.core.shape import Variant, VariantSet
from conformance.core.trial import Call
from conformance.suites.replies.samples import ReplySamples
from conformance.suites.replies.tables import words

_SPREAD = 10
"""The least number of replies over which the variants are spread, so that most of each reply is ordinary."""
_MIXES = 4
_EXTREMES: tuple[tuple[Json, ...], ...] = ((None,), (ABSENT,), (True,), (False, 0, "", []))


def calls(samples: ReplySamples) -> Iterator[Call]:
    yield from (samples.call(samples.maximal, status) for status in samples.statuses)
    yield samples.call(samples.maximal, params=samples.every_param)
    shared = []
    for variant in samples.shape.variants(samples.maximal, words):
        if _fails_compaction(samples, variant):
            yield samples.call(VariantSet([variant]).applied_to(samples.maximal))
        else:
            shared.append(variant)
    bodies = [
        group.applied_to(samples.maximal) for group in _combined(shared, Random(samples.tool.canonical))
    ]
    for number, body in enumerate(bodies):
        yield samples.call(body, params=samples.every_param if number % 3 == 2 else {})
    if samples.shape.kind == "array":
        yield samples.call(
            [item for body in bodies[:_SPREAD] for item in body], params=samples.page_size(100)
        )
    for skipped in samples.tool.logic.skipped_items:
        yield from _skipped_item_calls(samples, skipped)


def _fails_compaction(samples: ReplySamples, variant: Variant) -> bool:
    """Whether a variant fails the call. It then needs its own reply, or it would hide the other variants."""
    compaction = samples.tool.compaction
    if compaction is None or (variant.value is not None and not isinstance(variant.value, dict | str)):
        return False
    return any(compaction.whole.misfits(VariantSet([variant]).applied_to(samples.maximal)))


def _skipped_item_calls(samples: ReplySamples, skipped: Json) -> Iterator[Call]:
    """Serves an item that the tool skips. Only the fields that mark it as such are varied."""
    body = samples.shape.example(samples.usual_body, maximal=True)
    marks = [(0, key) for key in skipped]
    own = [each for each in samples.shape.variants(body, words) if each.place[:2] in marks]
    yield from (samples.call(group.applied_to(body), plain=body) for group in _spread(own, 1, Random(0)))


def _combined(variants: list[Variant], random: Random) -> Iterator[VariantSet]:
    random.shuffle(variants)
    variants.sort(key=lambda variant: len(variant.place))
    yield from _spread(variants, min(_SPREAD, len(variants)), random)
    # Some faults need two variants at once, so all nulls go together, and so on, and then random mixes.
    inner = [variant for variant in variants if variant.place]
    for extreme in _EXTREMES:
        if alike := [each for each in inner if any(_is(each.value, value) for value in extreme)]:
            yield VariantSet(alike)
            if None in extreme or [] in extreme:
                yield VariantSet(reversed(alike))
    scalars = [each for each in inner if len(each.place) <= 3 and each.value != []]
    for _ in range(_MIXES if len(scalars) > 3 else 0):
        yield VariantSet(random.sample(scalars, len(scalars) // 2))


def _spread(variants: Sequence[Variant], count: int, random: Random) -> list[VariantSet]:
    groups = [VariantSet() for _ in range(count)]
    for variant in variants:
        start = int(random.random() * len(groups))
        if not any(group.add(variant) for group in groups[start:] + groups[:start]):
            groups.append(VariantSet([variant]))
    return groups


def _is(value: Json, other: Json) -> bool:
    return type(value) is type(other) and value == other
