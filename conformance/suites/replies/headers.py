"""The headers that GitHub sends, on successes and on its real errors."""

from collections.abc import Iterator
from itertools import product

from conformance.core.jsonvalue import (
    Json,
    places_in,
    with_value,
)
from conformance.core.trial import Call
from conformance.suites.replies.samples import ReplySamples
from conformance.suites.replies.tables import ErrorEntry, headers
from conformance.suites.replies.texts import bulky_place

_MANY_ERRORS = 600


def sent_with(samples: ReplySamples, own: dict[str, str]) -> dict[str, str]:
    """The headers that every reply has, with `own` added."""
    every = headers().on_every_reply | samples.usual.headers | own
    return {name: value.replace("$root", samples.tool.api.root) for name, value in every.items()}


def success_calls(samples: ReplySamples) -> Iterator[Call]:
    body = samples.typical
    if (place := bulky_place(samples.shape, body)) is not None:
        body = with_value(body, place, "Tromsø 🌊")  # It shows a guest that goes by the charset.
    variants = [sent_with(samples, own) for own in headers().successes]
    for sent in (*variants, *map(_as_http_1_spells, variants[1:3])):
        yield samples.call(body, headers=sent, plain=body)


def error_calls(samples: ReplySamples) -> Iterator[Call]:
    table, tool = headers(), samples.tool
    entries = [
        *table.errors,
        *(table.storage_errors if tool.downloads_from else ()),
        *(table.graphql_errors if tool.graphql else ()),
    ]
    for entry in entries:
        sent = sent_with(samples, entry.headers)
        for spelled in (sent, _as_http_1_spells(sent)) if "retry-after" in sent else (sent,):
            # The call has every param, which shows a guest that tries again with fewer.
            yield samples.call(
                _body(entry), entry.status, spelled, samples.every_param, malformed=entry.malformed, plain={}
            )
    for entry in {each.status: each for each in entries if _lists_its_causes(each)}.values():
        # GitHub may refuse each item of a long list. The errors come first, in case a guest reads a part.
        many = {"errors": entry.json["errors"] * _MANY_ERRORS}
        yield samples.call(many | _body(entry) | many, entry.status, plain={})
    if tool.graphql and isinstance(samples.typical, dict):
        for entry, body in product(table.graphql_errors, _in_part(samples)):
            yield samples.call(entry.json | body, entry.status, plain={})


def _lists_its_causes(entry: ErrorEntry) -> bool:
    return "errors" in entry.json and entry.status in (200, 422)


def _in_part(samples: ReplySamples) -> Iterator[Json]:
    """Beside its errors GraphQL answers what it can: all, or all but one object."""
    yield samples.typical
    for place, held in places_in(samples.typical):
        if place and isinstance(held, dict | list) and samples.shape.allows_at(place, None):
            yield with_value(samples.typical, place, None)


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
