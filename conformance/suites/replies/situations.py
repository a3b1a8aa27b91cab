"""Serves realistic situations, whose fields fit together, and replies with new fields or other formatting."""

import json
from collections.abc import Iterator

from msgspec import UNSET

from conformance.core.jsonvalue import (
    ABSENT,
    Json,
    as_object,
    with_value,
    with_values,
)
from conformance.core.trial import Call
from conformance.suites.replies.samples import ReplySamples
from conformance.suites.replies.tables import Situation, situations
from conformance.suites.replies.texts import long_text_place

LEFT_OUT = "(absent)"


def overlaid(base: Json, changes: Json) -> Json:
    """Merges `changes` into `base`. Each item of a list in `changes` is merged into the base list's first."""
    if isinstance(changes, list):
        return [overlaid(base[0] if isinstance(base, list) and base else base, item) for item in changes]
    if not isinstance(changes, dict):
        return changes
    base = as_object(base)
    merged = base | {key: overlaid(base.get(key, ABSENT), value) for key, value in changes.items()}
    return {key: value for key, value in merged.items() if value != LEFT_OUT}


def stated_situations(samples: ReplySamples) -> Iterator[tuple[Situation, Json]]:
    """The situations that data/situations.yaml states for this request, each with its whole body."""
    step = samples.suffix if len(samples.tool.steps) > 1 else ""
    for situation in situations().get(samples.tool.canonical + step, {}).values():
        changed = samples.typical if situation.reply is UNSET else overlaid(samples.typical, situation.reply)
        yield situation, samples.shape.example(changed) if samples.tool.steps else changed


def stated_calls(samples: ReplySamples) -> Iterator[Call]:
    for situation, body in stated_situations(samples):
        params = {name: value for name, value in situation.params.items() if name in samples.tool.fields}
        yield samples.call(body, headers=situation.headers, params=params, plain=samples.typical)


def calls(samples: ReplySamples) -> Iterator[Call]:
    yield samples.call(samples.typical)
    if not isinstance(samples.typical, str):
        yield from stated_calls(samples)
        yield from _calls_with_new_fields(samples)
        yield from _reformatted_calls(samples)


def _calls_with_new_fields(samples: ReplySamples) -> Iterator[Call]:
    """Serves unknown fields and enum values, which GitHub adds without a new API version."""
    enums = {
        place: "brand_new" for place, each in samples.shape.scalars_in(samples.maximal) if each.kind == "enum"
    }
    if enums:
        yield samples.call(with_values(samples.maximal, enums), malformed=True)
    if samples.tool.graphql and isinstance(samples.typical, dict):
        warning = {"type": "DEPRECATION", "message": "The id is deprecated.", "data": {"next_global_id": "a"}}
        yield samples.call(
            samples.typical | {"extensions": {"warnings": [warning]}}, malformed=True, plain=samples.typical
        )
    elif samples.typical:
        yield samples.call(_with_new_fields(samples.typical), plain=samples.typical)


def _with_new_fields(value: Json) -> Json:
    if isinstance(value, list):
        return list(map(_with_new_fields, value))
    if not isinstance(value, dict):
        return value
    new = {"truncated": True, "_meta": {"camelCase": [None, {}, []]}}
    return new | {key: _with_new_fields(held) for key, held in value.items()}


def _reformatted_calls(samples: ReplySamples) -> Iterator[Call]:
    """Indents as GitHub does for curl, and escapes as Rails and Go do, in case a guest searches raw text."""
    body = samples.typical
    if (place := long_text_place(samples.shape, body)) is not None:
        body = with_value(body, place, "<b>Tromsø</b> & 🌊")
    text = json.dumps(body, indent=2, sort_keys=True)
    for character, escape in {"<": r"\u003c", ">": r"\u003e", "&": r"\u0026", "/": r"\/"}.items():
        text = text.replace(character, escape)
    yield samples.call(f"{text}\n".encode(), plain=body)
