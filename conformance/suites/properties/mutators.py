"""Strategies for mutators, which are functions that make any valid value break its rule."""

from collections.abc import Callable
from functools import cache

from conformance.contract.characters import NOT_IN_REF, SEARCH_SYNTAX, WHITESPACE
from conformance.contract.model import MAX_TEXT, Field
from conformance.contract.rules import LOCATION_KEYS, MAX_NAME
from conformance.contract.search import MAX_QUERY
from conformance.core.jsonvalue import Json
from conformance.suites.cases.slots import FORBIDDEN, Slot
from conformance.suites.cases.values import PROBES
from conformance.suites.properties import strategies as st

Mutator = Callable[[Json], Json]
Mutators = st.Strategy[Mutator]

_OFFSETS = st.integers(0, 40)


def _formats(*templates: str) -> Mutators:
    return st.sampled_from(templates).map(lambda template: template.format)


def _replaces(values: st.Strategy[Json]) -> Mutators:
    return values.map(lambda value: lambda valid: value)


def _inserts(*pieces: str, between: str = "{}") -> Mutators:
    def mutator(drawn: tuple[str, int]) -> Mutator:
        piece, place = drawn

        def insert(valid: str) -> str:
            cut = place % (len(valid) + 1)
            return valid[:cut] + between.format(piece) + valid[cut:]

        return insert

    return st.tuples(st.sampled_from(pieces), _OFFSETS).map(mutator)


def _stretches_past(limit: int) -> Mutators:
    return _OFFSETS.map(lambda more: lambda valid: valid.strip(WHITESPACE).ljust(limit + 1 + more, "x"))


@cache
def _string_mutators() -> dict[str, Mutators]:
    segment = _formats("", ".", "..") | _inserts("..", *"/?#") | _inserts(*FORBIDDEN["segment"])
    search_part = segment | _inserts(*SEARCH_SYNTAX) | _stretches_past(MAX_NAME)
    ref = st.one_of(
        _formats("", "/{}", "{}/", ".{}", "{}.", "{}.lock", "{}/./a"),
        _inserts("..", "@{", "//", *":?[\\^~ "),
        _inserts(*NOT_IN_REF),
    )
    sha = st.binary(min_size=20, max_size=20).map(bytes.hex)
    blank = st.lists(st.sampled_from(WHITESPACE), max_size=3).map("".join)
    return {
        "text": _stretches_past(MAX_TEXT),
        "segment": segment,
        "path": _formats("", "/{}", "{}/", "./{}", "../{}", "{}/.", "{}/..") | _inserts("//", "/./", "/../"),
        "ref": ref,
        "source_ref": ref | _formats("refs/pull/{}", "refs/remotes/{}") | _replaces(sha | sha.map(str.upper)),
        "new_branch": ref | _formats("tags/{}", "refs/tags/{}", "heads/tags/{}", "refs/pull/{}"),
        "workflow": _formats("", ".") | _inserts("..", *FORBIDDEN["workflow"]),
        "label": _formats("", ".", "..") | _stretches_past(MAX_NAME),
        "name": _formats("") | _stretches_past(MAX_NAME),
        "milestone_filter": _inserts(*"a -+.,&\n٣"),
        "thread_id": _replaces(blank) | _stretches_past(MAX_TEXT),
        "search_query": _stretches_past(MAX_QUERY),
        "search_person": st.one_of(
            _inserts(*SEARCH_SYNTAX, " is:private"),
            _inserts(*FORBIDDEN["search_person"], between="a{}a"),  # A space at either end would be trimmed.
            _stretches_past(MAX_NAME),
        ),
        "search_part": search_part,
        "search_repository": _inserts("/", *FORBIDDEN["search_part"])
        | st.just(lambda valid: valid.replace("/", "")),
    }


def _integer_mutators(field: Field) -> Mutators:
    # Any other `max` is enforced only by the input schema.
    most = field.max if field.rule in ("page", "limit") else None
    too_large = st.integers((most or field.integers[-1]) + 1, 2**65)
    highest = field.integers.start - 1 if field.rule == "text" else 0
    return _replaces(st.integers(min(-(2**63), highest), highest) | too_large)


def _comment_mutators(field: Field) -> Mutators:
    def mutator(key: str) -> Mutator:
        def toggle(comments: Json) -> Json:
            last = dict(comments[-1])
            if last.pop(key, None) is None:
                last[key] = field.fields[key].sample
            return [*comments[:-1], last]

        return toggle

    # Any two valid locations differ in at least two keys, so toggling one key always makes an invalid one.
    return st.sampled_from(sorted(LOCATION_KEYS)).map(mutator)


def _outside(values: tuple[str, ...], text: str) -> str:
    """Returns `text`, changed if it is in the enum.

    Swapping the case of `1`, or of `a` beside `A`, stays in it.
    """
    return text + "?" * max(map(len, values)) if text in values else text


def mutators_for(slot: Slot) -> Mutators:
    field = slot.field
    too_many = _OFFSETS.map(
        lambda more: lambda valid: valid + (field.example[:1] or ["a"]) * ((field.max or 0) + 1 + more)
    )
    match field.type:
        case "string" if slot.kind in _string_mutators():
            return _string_mutators()[slot.kind]
        case "string":
            rejected = [value for table in PROBES[slot.kind] for value in table.reject.values()]
            return _replaces(st.sampled_from(rejected))
        case "integer":
            return _integer_mutators(field)
        case "enum":
            mutators = _inserts(*"x ,\n&") | st.just(str.swapcase)
            return mutators.map(lambda mutate: lambda valid: _outside(field.values, mutate(valid)))
        case "names":
            return too_many | st.just(lambda valid: [*valid, ""])
        case "comments":
            return too_many | _comment_mutators(field)
        case _:
            return st.just(lambda valid: valid | {"padding": "x" * MAX_TEXT})
