"""Every null, absent field, enum value, boolean, empty list and branch of a shape, in few replies."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from conformance.contract.compaction import Place
from conformance.contract.reply_shapes import ReplyShape
from conformance.core.jsonvalue import ABSENT, Json
from conformance.suites.replies.samples import branch_for, completed, key_at, with_value
from conformance.suites.replies.tables import words
from conformance.suites.replies.turns import Draft, Turn

_SPREAD = 10
"""Variants are spread over at least so many replies, so that most of each reply is plain."""
_MIXES = 4
_KEPT = object()
_EXTREMES: tuple[tuple[Json, ...], ...] = ((None,), (ABSENT,), (True,), (False, 0, "", []))
_OTHER_VALUES: dict[str, tuple[Json, ...]] = {
    "boolean": (True, False), "array": ([],), "string": ("",), "number": (0, 0.25),
    "integer": (0, 2**31), "int64": (0, 2**53 + 1), "bounded-integer": (0,),
    "date-time": ("2099-12-31T16:59:59.000-07:00", "1970-01-01T00:00:00Z"),
}  # fmt: skip


class Variant(NamedTuple):
    place: Place
    value: Json
    within: tuple[tuple[Place, Json], ...]
    """What each place above must hold for this one to exist: a branch, or what is there already."""

    @property
    def claims(self) -> tuple[tuple[Place, Json], ...]:
        return (*self.within, (self.place, self.value))


class Pack:
    """Variants that can share a reply: none lies in a part that another replaces."""

    def __init__(self, variants: Iterable[Variant] = ()) -> None:
        self._claims: dict[Place, Json] = {}
        for variant in variants:
            self.take(variant)

    def take(self, variant: Variant) -> bool:
        claims = variant.claims
        if any(self._claims.get(place, value) is not value for place, value in claims):
            return False
        self._claims.update(claims)
        return True

    def applied_to(self, body: Json) -> Json:
        for place, value in self._claims.items():  # A place is always claimed before those inside it.
            if value is not _KEPT:
                body = with_value(body, place, value)
        return body


def variants_of(
    shape: ReplyShape,
    value: Json,
    place: Place = (),
    within: tuple[tuple[Place, Json], ...] = (),
    owner: str = "",
) -> Iterator[Variant]:
    own = branch_for(shape, value)
    others = [*([None] if shape.nullable else []), *([ABSENT] if shape.optional else [])]
    yield from (Variant(place, other, within) for other in others)
    for branch in shape.branches:
        held = value if branch is own else completed(branch, value, key_at(place), fullest=True)
        if branch is not own:
            yield Variant(place, held, within)
        known = words(owner, key_at(place)) if branch.kind in ("string", "uri") else ()
        for other in (*branch.values, *known, *_OTHER_VALUES.get(branch.kind, ())):
            if other != held:
                yield Variant(place, other, within)
        inside = (*within, (place, _KEPT if branch is own else held))
        if branch.kind == "array":
            yield from variants_of(branch.members[0], held[0], (*place, 0), inside, owner)
        for key, field in branch.fields.items():
            if key in held:
                yield from variants_of(field, held[key], (*place, key), inside, branch.name)


def drafts(turn: Turn) -> Iterator[Draft]:
    yield from (Draft(turn.fullest, status) for status in turn.statuses)
    yield Draft(turn.fullest, params=turn.every_param)
    shared = []
    for variant in variants_of(turn.shape, turn.fullest):
        if _fails_compaction(turn, variant):
            yield Draft(Pack([variant]).applied_to(turn.fullest))
        else:
            shared.append(variant)
    bodies = [pack.applied_to(turn.fullest) for pack in _packs(shared, Random(turn.tool.canonical))]
    for number, body in enumerate(bodies):
        yield Draft(body, params=turn.every_param if number % 3 == 2 else {})
    if turn.shape.kind == "array":
        yield Draft([item for body in bodies[:_SPREAD] for item in body], params=turn.page_size(100))
    if turn.scans:
        yield from _pull_requests(turn)


def _fails_compaction(turn: Turn, variant: Variant) -> bool:
    """Such a variant would hide all that shares its reply."""
    compaction = turn.tool.compaction
    if compaction is None or (variant.value is not None and not isinstance(variant.value, dict | str)):
        return False
    return any(compaction.whole.misfits(Pack([variant]).applied_to(turn.fullest)))


def _pull_requests(turn: Turn) -> Iterator[Draft]:
    """The scan drops these items, and with them any other variant in them."""
    pull = completed(turn.shape, turn.sample, fullest=True)
    own = [each for each in variants_of(turn.shape, pull) if each.place[1:2] == ("pull_request",)]
    yield from (Draft(pack.applied_to(pull), plain=pull) for pack in _spread(own, 1, Random(0)))


def _packs(variants: list[Variant], random: Random) -> Iterator[Pack]:
    random.shuffle(variants)
    variants.sort(key=lambda variant: len(variant.place))
    yield from _spread(variants, min(_SPREAD, len(variants)), random)
    # A guest may trip only where two meet: all nulls at once, and so on, and then some mixes.
    inner = [variant for variant in variants if variant.place]
    for extreme in _EXTREMES:
        if alike := [each for each in inner if any(_is(each.value, value) for value in extreme)]:
            yield Pack(alike)
            if None in extreme or [] in extreme:
                yield Pack(reversed(alike))
    scalars = [each for each in inner if len(each.place) <= 3 and each.value != []]
    for _ in range(_MIXES if len(scalars) > 3 else 0):
        yield Pack(random.sample(scalars, len(scalars) // 2))


def _spread(variants: Sequence[Variant], count: int, random: Random) -> list[Pack]:
    packs = [Pack() for _ in range(count)]
    for variant in variants:
        start = int(random.random() * len(packs))
        if not any(pack.take(variant) for pack in packs[start:] + packs[:start]):
            packs.append(Pack([variant]))
    return packs


def _is(value: Json, other: Json) -> bool:
    return type(value) is type(other) and value == other
