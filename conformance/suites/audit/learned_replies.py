"""Uses a server's validation errors to correct the mock's replies, so that a tool reaches its next request.

It understands the messages of zod, Pydantic and Go's JSON decoder, and the commonest errors of untyped code.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from conformance.core.jsonvalue import ABSENT, NOT_JSON, Json, Place, as_object, dump, key_at, parse
from conformance.core.marks import MARK_PREFIX
from conformance.providers.traffic import WireRequest, WireResponse, redirect
from conformance.suites.audit.provider import TIME, plausible
from conformance.suites.audit.sinks import SentRequest
from conformance.suites.safety.urls import Storage

_MAX_DEPTH = 12
_FIXED_SEGMENT = re.compile(rf"(?!.*{MARK_PREFIX})[a-z_.-]*|v?\d")
_ZOD_ISSUE = re.compile(r'\{[^{}]*"path": ?\[[^{}]*\}')
_PYDANTIC_ERROR = re.compile(r"(?m)^([\w.]+)\n +(.*) \[type=(\w+)")
_GO_ERROR = re.compile(r"unmarshal \w+ into Go (?:struct field \w*\.([\w.]+)|value) of type ([\w.*\[\]]+)")
_NOT_A_LIST = re.compile(
    r"\.(map|filter|forEach|find|slice) is not a function|is not iterable|expected (an )?array"
    r"|string indices must be integers"
)
_NO_REDIRECT = re.compile(r"(?i)expected (a )?(redirect|302)|unexpected status( code)?:? 200")
_KEY_ERROR = re.compile(r"(?:KeyError|tool \w+|^Error):? '(\w+)'$")
_KINDS = {
    r"array|list.*|\[\].*": "array", "object|record|dict.*|model.*|map.*": "object", "bool.*": "boolean",
    r"number|u?int(\d*|_.*)|float.*": "number", ".*(date|[tT]ime).*": "time", "url.*": "url",
    "email": "email", "uuid.*": "uuid",
}  # fmt: skip
"""The kind of value for each pattern of a validator's type names. Any other name means a string."""


@dataclass(frozen=True)
class LearnedReplies:
    """The replies corrected so far. It is immutable, so a baseline keeps the replies that it got."""

    by_route: Mapping[object, WireResponse] = field(default_factory=dict)

    def reply_to(self, sent: WireRequest) -> WireResponse:
        return (self.by_route and self.by_route.get(_route_of(sent))) or plausible(sent)

    def mended(self, sent: WireRequest, complaint: str) -> "LearnedReplies | None":
        """Returns a copy whose reply to `sent` satisfies the tool's error message, `complaint`.

        Returns None if the message asks for no change in that reply.
        """
        reply = self.reply_to(sent)
        if _NO_REDIRECT.search(complaint) and not Storage().holds(sent.url):
            better = redirect(302, Storage().url)
        elif (value := parse(reply.body)) is not NOT_JSON:
            # Of several demands at one place, as from the branches of a union, the first is met.
            for place, wanted in reversed(list(_demands_in(complaint, sent.origin))):
                value = _with(value, place[:_MAX_DEPTH], wanted)
            better = reply if value == parse(reply.body) else replace(reply, body=dump(value).encode())
        else:
            return None
        return None if better == reply else LearnedReplies({**self.by_route, _route_of(sent): better})


def _route_of(sent: WireRequest) -> object:
    """Returns a key that is the same for requests that differ only in the values in their paths."""
    request = SentRequest(sent)
    segments = (each if _FIXED_SEGMENT.fullmatch(each) else "*" for each in request.segments)
    *_, graphql_fields = request.endpoint
    return sent.method, *segments, graphql_fields


def _demands_in(complaint: str, origin: str) -> Iterator[tuple[Place, Json]]:
    """Yields each place of the reply that the complaint names, with a value that should satisfy it."""
    for issue in map(parse, _ZOD_ISSUE.findall(complaint)):
        if isinstance(issue, dict) and isinstance(issue.get("path"), list):
            place = tuple(step for step in issue["path"] if isinstance(step, str | int))
            wanted = str(issue.get("expected") or issue.get("validation") or issue.get("format"))
            listed = issue.get("options") or issue.get("values") or re.findall("'([^']*)'", wanted)
            if issue.get("code") == "invalid_literal":
                yield place, issue.get("expected")
            else:
                yield (
                    place,
                    _one_of(listed) if listed and isinstance(listed, list) else _value(wanted, place, origin),
                )
    for path, message, kind in _PYDANTIC_ERROR.findall(complaint):
        place = tuple(int(step) if step.isdecimal() else step for step in path.split("."))
        listed = re.findall("'([^']*)'", message) if kind in ("enum", "literal_error") else []
        yield place, _one_of(listed) if listed else _value(kind, place, origin)
    for path, kind in _GO_ERROR.findall(complaint):
        place = tuple(filter(None, path.split(".")))
        is_a_struct = re.fullmatch(r"\*?\w+\.(?!Time)\w+", kind)
        yield place, {} if is_a_struct else _value(kind, place, origin)
    if _NOT_A_LIST.search(complaint):
        yield (), []
    for key in _KEY_ERROR.findall(complaint.strip()):
        yield (key,), _value("string", (key,), origin)


def _value(wanted: str, place: Place, origin: str) -> Json:
    kind = next((kind for words, kind in _KINDS.items() if re.fullmatch(words, wanted)), "")
    if not kind and re.search(r"(?i)ur[li]$|link$", key_at(place)):
        kind = "url"
    elif not kind and re.search(r"^date|(_at|At|Seen|[tT]imestamp)$", key_at(place)):
        kind = "time"
    values: dict[str, Json] = {
        "array": [], "object": {}, "boolean": False, "number": 7, "time": TIME, "url": origin,
        "email": "quill@example.com", "uuid": "0a1b2c3d-1234-4abc-8def-0123456789ab",
    }  # fmt: skip
    return values.get(kind, "example")


def _one_of(words: list[Json]) -> Json:
    """Picks one of an enum's values. One that means "finished" is preferred, as a tool may poll for it."""
    return next((word for word in words if re.match("(?i)complete|succe|done|finish", str(word))), words[0])


def _with(whole: Json, place: Place, value: Json) -> Json:
    """Returns a copy of `whole` that holds the value at this place, and creates the place if need be.

    Go's errors name places without list indexes. Such a place applies to every item of a list.
    """
    if not place:
        if value == [] and isinstance(whole, dict | list):
            # The object becomes the list's one item, because a tool may stop early if the list is empty.
            return [whole] if isinstance(whole, dict) else whole
        return whole if value == {} and isinstance(whole, dict) else value
    step, rest = place[0], place[1:]
    if isinstance(whole, list):
        return [_with(item, rest if isinstance(step, int) else place, value) for item in whole or [ABSENT]]
    if isinstance(step, int):
        return [_with(whole, rest, value)]
    fields = as_object(whole)
    return fields | {step: _with(fields.get(step, ABSENT), rest, value)}
