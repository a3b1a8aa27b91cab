"""Replies whose fields tell one story, and replies that GitHub may send once its description has moved on."""

import json
from collections.abc import Iterator

from msgspec import UNSET

from conformance.core.jsonvalue import ABSENT, Json
from conformance.suites.replies.samples import completed, scalars_in, with_each, with_value
from conformance.suites.replies.tables import situations
from conformance.suites.replies.texts import bulky_place
from conformance.suites.replies.turns import Draft, Turn

LEFT_OUT = "(absent)"


def overlaid(base: Json, changes: Json) -> Json:
    """Each item of a list in `changes` lies over the first item of the base's."""
    if isinstance(changes, list):
        return [overlaid(base[0] if isinstance(base, list) and base else base, item) for item in changes]
    if not isinstance(changes, dict):
        return changes
    base = base if isinstance(base, dict) else {}
    merged = base | {key: overlaid(base.get(key, ABSENT), value) for key, value in changes.items()}
    return {key: value for key, value in merged.items() if value != LEFT_OUT}


def own_drafts(turn: Turn) -> Iterator[Draft]:
    for situation in (
        situations().get(turn.tool.canonical + turn.suffix.removesuffix("/second-page"), {}).values()
    ):
        changed = turn.everyday if situation.reply is UNSET else overlaid(turn.everyday, situation.reply)
        params = {name: value for name, value in situation.params.items() if name in turn.tool.fields}
        body = changed if turn.tool.access == "local" else completed(turn.shape, changed)
        yield Draft(body, headers=situation.headers, params=params, plain=turn.everyday)


def drafts(turn: Turn) -> Iterator[Draft]:
    yield Draft(turn.everyday)
    if not isinstance(turn.everyday, str):
        yield from own_drafts(turn)
        yield from _newer(turn)
        yield from _respelled(turn)


def _newer(turn: Turn) -> Iterator[Draft]:
    """GitHub adds fields and enum values without a new API version."""
    enums = {
        place: "brand_new" for place, each in scalars_in(turn.shape, turn.fullest) if each.kind == "enum"
    }
    if enums:
        yield Draft(with_each(turn.fullest, enums, lambda _, new: new), malformed=True)
    if turn.tool.graphql and isinstance(turn.everyday, dict):
        warning = {"type": "DEPRECATION", "message": "The id is deprecated.", "data": {"next_global_id": "a"}}
        yield Draft(
            turn.everyday | {"extensions": {"warnings": [warning]}}, malformed=True, plain=turn.everyday
        )
    elif turn.everyday:
        yield Draft(_with_new_fields(turn.everyday), plain=turn.everyday)


def _with_new_fields(value: Json) -> Json:
    if isinstance(value, list):
        return list(map(_with_new_fields, value))
    if not isinstance(value, dict):
        return value
    new = {"truncated": True, "_meta": {"camelCase": [None, {}, []]}}
    return new | {key: _with_new_fields(held) for key, held in value.items()}


def _respelled(turn: Turn) -> Iterator[Draft]:
    """As GitHub indents for curl, and as Rails and Go escape. A guest that searches the raw text shows."""
    body = turn.everyday
    if (place := bulky_place(turn.shape, body)) is not None:
        body = with_value(body, place, "<b>Tromsø</b> & 🌊")
    text = json.dumps(body, indent=2, sort_keys=True)
    for character, escape in {"<": r"\u003c", ">": r"\u003e", "&": r"\u0026", "/": r"\/"}.items():
        text = text.replace(character, escape)
    yield Draft(f"{text}\n".encode(), plain=body)
