"""Ways to spoil a valid value. Each breaks its rule, whatever the value is."""

from collections.abc import Callable
from functools import cache

from conformance.contract.characters import NOT_IN_REF, SEARCH_SYNTAX, WHITESPACE
from conformance.contract.model import MAX_TEXT, Field
from conformance.contract.rules import MAX_NAME, PLACE_KEYS
from conformance.contract.search import MAX_QUERY
from conformance.core.jsonvalue import Json
from conformance.suites.cases.slots import FORBIDDEN, Slot
from conformance.suites.cases.values import PROBES
from conformance.suites.properties import strategies as st

Spoiler = Callable[[Json], Json]
Spoilers = st.Strategy[Spoiler]

_PLACES = st.integers(0, 40)


def _formats(*templates: str) -> Spoilers:
    return st.sampled_from(templates).map(lambda template: template.format)


def _replaces(values: st.Strategy[Json]) -> Spoilers:
    return values.map(lambda value: lambda valid: value)


def _inserts(*pieces: str, between: str = "{}") -> Spoilers:
    def spoiler(drawn: tuple[str, int]) -> Spoiler:
        piece, place = drawn

        def insert(valid: str) -> str:
            cut = place % (len(valid) + 1)
            return valid[:cut] + between.format(piece) + valid[cut:]

        return insert

    return st.tuples(st.sampled_from(pieces), _PLACES).map(spoiler)


def _stretches_past(limit: int) -> Spoilers:
    return _PLACES.map(lambda more: lambda valid: valid.strip(WHITESPACE).ljust(limit + 1 + more, "x"))


@cache
def _of_strings() -> dict[str, Spoilers]:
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
            _inserts(*FORBIDDEN["search_person"], between="a{}a"),  # at an end, a space is trimmed
            _stretches_past(MAX_NAME),
        ),
        "search_part": search_part,
        "search_repository": _inserts("/", *FORBIDDEN["search_part"])
        | st.just(lambda valid: valid.replace("/", "")),
    }


def _of_integers(field: Field) -> Spoilers:
    most = field.max if field.rule in ("page", "limit") else None  # any other `max` is the schema's alone
    too_large = st.integers((most or field.integers[-1]) + 1, 2**65)
    highest = field.integers.start - 1 if field.rule == "text" else 0
    return _replaces(st.integers(min(-(2**63), highest), highest) | too_large)


def _of_comments(field: Field) -> Spoilers:
    def spoiler(key: str) -> Spoiler:
        def toggle(comments: Json) -> Json:
            last = dict(comments[-1])
            if last.pop(key, None) is None:
                last[key] = field.fields[key].sample
            return [*comments[:-1], last]

        return toggle

    # The valid places differ from one another in two keys or more.
    return st.sampled_from(sorted(PLACE_KEYS)).map(spoiler)


def _outside(values: tuple[str, ...], text: str) -> str:
    """A value such as `1` has no other case, and `a` and `A` may both be values."""
    return text + "?" * max(map(len, values)) if text in values else text


def spoilers_in(slot: Slot) -> Spoilers:
    field = slot.field
    too_many = _PLACES.map(
        lambda more: lambda valid: valid + (field.example[:1] or ["a"]) * ((field.max or 0) + 1 + more)
    )
    match field.type:
        case "string" if slot.kind in _of_strings():
            return _of_strings()[slot.kind]
        case "string":
            rejected = [value for table in PROBES[slot.kind] for value in table.reject.values()]
            return _replaces(st.sampled_from(rejected))
        case "integer":
            return _of_integers(field)
        case "enum":
            spoilers = _inserts(*"x ,\n&") | st.just(str.swapcase)
            return spoilers.map(lambda spoil: lambda valid: _outside(field.values, spoil(valid)))
        case "names":
            return too_many | st.just(lambda valid: [*valid, ""])
        case "comments":
            return too_many | _of_comments(field)
        case _:
            return st.just(lambda valid: valid | {"padding": "x" * MAX_TEXT})
