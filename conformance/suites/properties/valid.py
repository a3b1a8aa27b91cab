"""Values that are valid by construction: both the schema and the rules allow them."""

from datetime import UTC, datetime
from functools import cache

from conformance.contract.characters import NOT_IN_REF, WHITESPACE
from conformance.contract.model import MAX_TEXT, Field, Params, Tool
from conformance.contract.rules import COMMENT_LOCATIONS, MAX_NAME, apply_rule
from conformance.contract.schema import apply_schema
from conformance.contract.search import PEOPLE
from conformance.contract.validation import Validation
from conformance.core.cases import Latitude
from conformance.core.jsonvalue import Json
from conformance.suites.cases.slots import FORBIDDEN, Slot
from conformance.suites.cases.values import PROBES
from conformance.suites.properties import strategies as st
from conformance.suites.properties.text import any_text, json_values, objects, words

Strategy = st.Strategy[Json]


def _dotted(without: str) -> Strategy:
    return st.tuples(st.sampled_from(["{}", ".{}", "{}."]), words(without)).map(
        lambda drawn: drawn[0].format(drawn[1])
    )


def _slashed(part: Strategy, *prefixes: str) -> Strategy:
    parts = st.lists(part, min_size=1, max_size=3).map("/".join)
    return st.tuples(st.sampled_from(["", *prefixes]), parts).map("".join)


def _padded(core: Strategy) -> Strategy:
    padding = st.sampled_from(["", *WHITESPACE[::5]])
    return st.tuples(padding, core, padding).map("".join)


@cache
def _strings() -> dict[str, Strategy]:
    ref_part = words(NOT_IN_REF + "/*@-") | st.sampled_from(["a-b", "a@b", "a.lock.b"])
    search_part = _dotted(FORBIDDEN["search_part"])
    seconds = st.integers(0, 2**31).map(lambda time: f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%S}")
    zones = st.sampled_from(["Z", "+00:00", "+05:45", "-08:00"])
    filled = st.tuples(words(WHITESPACE), words()).map("".join)
    return {
        "text": words(),
        "name": words(),
        "label": words(),
        "segment": _dotted(FORBIDDEN["segment"]),
        "workflow": _dotted(FORBIDDEN["workflow"]),
        "path": _slashed(_dotted("/"), "a..b/", ".../"),
        "ref": _slashed(ref_part, "refs/heads/", "refs/tags/", "refs/pull/"),
        "source_ref": _slashed(ref_part, "heads/", "refs/heads/", "tags/", "refs/tags/"),
        "new_branch": _slashed(ref_part, "heads/", "refs/heads/"),
        "milestone_filter": st.sampled_from(["none", "*"]) | st.integers(0, 2**70).map(str),
        "thread_id": _padded(filled),
        "search_query": _padded(filled),
        "search_person": _padded(words(FORBIDDEN["search_person"])),
        "search_part": search_part,
        "search_repository": st.tuples(search_part, search_part).map("/".join),
        "sha": st.binary(min_size=20, max_size=20).map(bytes.hex),
        "date-time": st.tuples(seconds, st.sampled_from(["", ".5", ".120"]), zones).map("".join),
    }


def valid_in(slot: Slot) -> Strategy:
    return valid_for(slot.field, slot.kind)


def valid_for(field: Field, kind: str | None = None) -> Strategy:
    match field.type:
        case "string":
            return _string(field, kind or field.rule)
        case "integer":
            least = field.min if field.rule == "text" else max(field.min, 1)
            return st.integers(least, field.max or field.integers[-1])
        case "number":
            return st.floats(field.min, field.max or 2**32)
        case "objects":
            return st.lists(_exactly(field, *field.fields), min_size=field.min, max_size=_few(field, 3))
        case "boolean":
            return st.booleans()
        case "enum":
            return st.sampled_from(field.values)
        case "names":
            return st.lists(words(), min_size=field.min, max_size=_few(field, 4))
        case "comments":
            required = [key for key, inner in field.fields.items() if inner.required or inner.schema_requires]
            places = [_exactly(field, *required, *place) for place in COMMENT_LOCATIONS]
            return st.lists(st.one_of(*places), min_size=max(field.min, 1), max_size=_few(field, 3))
        case "object":
            return _exactly(field, *field.fields)
        case "headers":
            return st.fixed_dictionaries({"X-GitHub-Event": _strings()["thread_id"]})
        case "any":
            return objects(any_text, json_values(depth=1))


def _few(field: Field, usually: int) -> int:
    return min(max(field.min, usually), field.max or usually)


def _string(field: Field, kind: str) -> Strategy:
    """Generates valid strings for a field, fitted to any form, pattern or lengths that its contract adds."""
    by_form = {"name": "segment", "milestone": "milestone_filter"}.get(field.form or "", field.form or "")
    is_by_form = by_form in ("sha", "date-time") or (by_form in _strings() and kind == "text")

    def fitted(value: str) -> str:
        most = field.max or MAX_TEXT
        value = value.ljust(field.min, "x") if len(value) <= most else value[: most - 1] + "x"
        validation = Validation()
        apply_schema(validation, field, value)
        apply_rule(validation, "", field, value)
        return field.sample if validation.errors or validation.latitude is not Latitude.EXACT else value

    values = _strings()[by_form] if is_by_form else _of_kind(kind)
    has_wide_bounds = field.min <= 1 and (field.max or MAX_TEXT) >= MAX_NAME
    is_plain = field.form in (None, "unbounded") or kind in ("text", by_form)
    return values if has_wide_bounds and is_plain and not field.pattern else values.map(fitted)


def _of_kind(kind: str) -> Strategy:
    """Returns the strategy for a kind of slot or, if it has none, its valid values from values.yaml."""
    if kind in _strings():
        return _strings()[kind]
    return st.sampled_from([value for table in PROBES[kind] for value in table.accept.values()])


def _exactly(field: Field, *keys: str) -> Strategy:
    return st.fixed_dictionaries({key: valid_for(field.fields[key]) for key in keys})


def valid_params(tool: Tool) -> st.Strategy[Params]:
    """Generates valid params: those of the smallest call, and any of the others."""
    kinds = {"query": "search_query", "repository": "search_repository"} | dict.fromkeys(
        PEOPLE, "search_person"
    )
    fields = {
        name: valid_for(tool.fields[name], kinds.get(name) if tool.fields[name].rule == "search" else None)
        for name in tool.maximal
    }
    required = {name: fields.pop(name) for name in tool.smallest}
    required |= {name: fields.pop(name) for name in list(fields) if tool.fields[name].schema_requires}
    return st.fixed_dictionaries(required, optional=fields)
