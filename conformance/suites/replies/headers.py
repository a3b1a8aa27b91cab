"""The headers that GitHub sends, on successes and on its real errors."""

from collections.abc import Iterator
from itertools import product

from conformance.contract.compaction import Place
from conformance.core.jsonvalue import Json
from conformance.suites.replies.samples import with_value
from conformance.suites.replies.tables import ErrorEntry, headers
from conformance.suites.replies.texts import bulky_place
from conformance.suites.replies.turns import Draft, Turn

_MANY_ERRORS = 600


def sent_with(turn: Turn, own: dict[str, str]) -> dict[str, str]:
    """The headers of every reply, and these."""
    every = headers().everyday | turn.usual.headers | own
    return {name: value.replace("$root", turn.tool.api.root) for name, value in every.items()}


def success_drafts(turn: Turn) -> Iterator[Draft]:
    body = turn.everyday
    if (place := bulky_place(turn.shape, body)) is not None:
        body = with_value(body, place, "Tromsø 🌊")  # It shows a guest that goes by the charset.
    variants = [sent_with(turn, own) for own in headers().successes]
    for sent in (*variants, *map(_as_http_1_spells, variants[1:3])):
        yield Draft(body, headers=sent, plain=body)


def error_drafts(turn: Turn) -> Iterator[Draft]:
    table, tool = headers(), turn.tool
    entries = [
        *table.errors,
        *(table.storage_errors if tool.downloads_from else ()),
        *(table.graphql_errors if tool.graphql else ()),
    ]
    for entry in entries:
        sent = sent_with(turn, entry.headers)
        for spelled in (sent, _as_http_1_spells(sent)) if "retry-after" in sent else (sent,):
            # With every param, for a guest that tries again with fewer.
            yield Draft(_body(entry), entry.status, spelled, turn.every_param, entry.malformed, plain={})
    for entry in {each.status: each for each in entries if _lists_its_causes(each)}.values():
        # As when each item of a long list is refused. They come first, for a guest that reads only a part.
        many = {"errors": entry.json["errors"] * _MANY_ERRORS}
        yield Draft(many | _body(entry) | many, entry.status, plain={})
    if tool.graphql and isinstance(turn.everyday, dict):
        for entry, body in product(table.graphql_errors, _in_part(turn)):
            yield Draft(entry.json | body, entry.status, plain={})


def _lists_its_causes(entry: ErrorEntry) -> bool:
    return "errors" in entry.json and entry.status in (200, 422)


def _in_part(turn: Turn) -> Iterator[Json]:
    """Beside its errors GraphQL answers what it can: all, or all but one object."""
    yield turn.everyday
    for place in _objects_in(turn.everyday):
        if place and turn.shape.allows_at(place, None):
            yield with_value(turn.everyday, place, None)


def _objects_in(value: Json, place: Place = ()) -> Iterator[Place]:
    if isinstance(value, dict | list):
        yield place
        for step, held in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _objects_in(held, (*place, step))


def _body(entry: ErrorEntry) -> Json:
    if entry.message is None:
        return entry.json if entry.text is None else entry.text
    around = {"documentation_url": "https://docs.github.com/rest", "status": str(entry.status)}
    return {"message": entry.message} | around | entry.json


def _as_http_1_spells(sent: dict[str, str]) -> dict[str, str]:
    def spelled(name: str) -> str:
        name = name.title()
        for word in ("GitHub", "RateLimit", "OAuth", "ETag", "SSO", "OTP"):
            name = name.replace(word.title(), word)
        return name

    return {spelled(name): value for name, value in sent.items()}
