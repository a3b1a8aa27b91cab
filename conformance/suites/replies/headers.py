"""Gives each tool the headers that GitHub really sends, on successes and on errors."""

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
from conformance.suites.replies.texts import long_text_place

_MANY_ERRORS = 600


def reply_headers(samples: ReplySamples, extra: dict[str, str]) -> dict[str, str]:
    """Returns the headers that every reply has, with `extra` added."""
    every = headers().on_every_reply | samples.usual.headers | extra
    return {name: value.replace("$root", samples.tool.api.root) for name, value in every.items()}


def success_calls(samples: ReplySamples) -> Iterator[Call]:
    body = samples.typical
    if (place := long_text_place(samples.shape, body)) is not None:
        # Non-ASCII text catches a guest that decodes by the charset header.
        body = with_value(body, place, "Tromsø 🌊")
    variants = [reply_headers(samples, extra) for extra in headers().successes]
    # Two of the sets are also sent in the mixed case that GitHub uses over HTTP/1.1.
    for sent in (*variants, *map(_in_http_1_case, variants[1:3])):
        yield samples.call(body, headers=sent, plain=body)


def error_calls(samples: ReplySamples) -> Iterator[Call]:
    table, tool = headers(), samples.tool
    entries = [
        *table.errors,
        *(table.storage_errors if tool.downloads_from else ()),
        *(table.graphql_errors if tool.graphql else ()),
    ]
    for entry in entries:
        sent = reply_headers(samples, entry.headers)
        for spelled in (sent, _in_http_1_case(sent)) if "retry-after" in sent else (sent,):
            # The call has every param, to catch a guest that tries again with fewer.
            yield samples.call(
                _body(entry), entry.status, spelled, samples.every_param, malformed=entry.malformed, plain={}
            )
    for entry in {each.status: each for each in entries if _lists_its_causes(each)}.values():
        # GitHub may refuse each item of a long list. The errors come first, in case a guest reads a part.
        many = {"errors": entry.json["errors"] * _MANY_ERRORS}
        yield samples.call(many | _body(entry) | many, entry.status, plain={})
    if tool.graphql and isinstance(samples.typical, dict):
        for entry, body in product(table.graphql_errors, _partial_data(samples)):
            yield samples.call(entry.json | body, entry.status, plain={})


def _lists_its_causes(entry: ErrorEntry) -> bool:
    return "errors" in entry.json and entry.status in (200, 422)


def _partial_data(samples: ReplySamples) -> Iterator[Json]:
    """Yields the data that GraphQL may send beside errors: all of it, or all but one object."""
    yield samples.typical
    for place, held in places_in(samples.typical):
        if place and isinstance(held, dict | list) and samples.shape.allows_at(place, None):
            yield with_value(samples.typical, place, None)


def _body(entry: ErrorEntry) -> Json:
    if entry.message is None:
        return entry.json if entry.text is None else entry.text
    around = {"documentation_url": "https://docs.github.com/rest", "status": str(entry.status)}
    return {"message": entry.message} | around | entry.json


def _in_http_1_case(sent: dict[str, str]) -> dict[str, str]:
    def spelled(name: str) -> str:
        name = name.title()
        for word in ("GitHub", "RateLimit", "OAuth", "ETag", "SSO", "OTP"):
            name = name.replace(word.title(), word)
        return name

    return {spelled(name): value for name, value in sent.items()}
