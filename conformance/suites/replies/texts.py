"""Puts text, as people and programs write it, into every field of a reply that can hold it."""

import base64
import gzip
from collections.abc import Iterator
from functools import cache

from conformance.contract.model import MAX_TEXT
from conformance.core.jsonvalue import (
    Json,
    Place,
    key_at,
    with_values,
)
from conformance.core.shape import Shape
from conformance.core.trial import Call
from conformance.suites.replies.samples import ReplySamples
from conformance.suites.replies.tables import TextKind, texts

_BULKY_FIELDS = ("body", "patch", "content", "message", "bio", "description", "name")
_BASE64_LINE = 60
_LONG_TEXT = 4_200
_WIDE_LINE = "Tide at Tromsø: 満潮 🌊 прилив\r\n"


@cache
def _kind_of_field() -> dict[str, TextKind]:
    return {field: kind for kind in texts().kinds.values() for field in kind.fields}


def free_text_places(shape: Shape, body: Json) -> dict[Place, TextKind]:
    """Finds the places that hold text written by people or programs, each with its kind of text."""
    kinds = _kind_of_field()
    return {
        place: kind
        for place, scalar in shape.scalars_in(body)
        if (kind := kinds.get(key_at(place)))
        and scalar.kind in ("string", "uri", "email")
        # Only a URL fits a field that must hold one, and so on.
        and (scalar.kind == "string" or kind is texts().kinds[scalar.kind])
    }


def long_text_place(shape: Shape, body: Json) -> Place | None:
    """Returns the place of the string that is most likely to be long, such as an issue's body."""

    def rank(place: Place) -> tuple[int, int]:
        key = key_at(place)
        return len(place), (*_BULKY_FIELDS, key).index(key)

    strings = [place for place, scalar in shape.scalars_in(body) if scalar.kind == "string"]
    return min([each for each in strings if key_at(each) in _BULKY_FIELDS] or strings, key=rank, default=None)


def free_text_calls(samples: ReplySamples) -> Iterator[Call]:
    """Gives each text field each sample text of its kind, and then very long texts."""
    places = free_text_places(samples.shape, samples.maximal)
    for number in range(max((len(kind.values) for kind in places.values()), default=0)):
        chosen = {place: kind.values[number % len(kind.values)] for place, kind in places.items()}
        yield samples.call(with_values(samples.maximal, chosen))
    if (bulky := long_text_place(samples.shape, samples.maximal)) is not None:
        # All prose is long, and the main text is at GitHub's limit.
        longest = (_WIDE_LINE * (MAX_TEXT // len(_WIDE_LINE) + 1))[:MAX_TEXT]
        prose = [place for place, kind in places.items() if kind is texts().kinds["prose"]]
        main = [place for place in (bulky, *prose) if (len(place), place[-1:]) == (len(bulky), bulky[-1:])]
        chosen = dict.fromkeys(prose, longest[:_LONG_TEXT]) | dict.fromkeys(main, longest)
        yield samples.call(with_values(samples.maximal, chosen))
        # An empty place means that the whole reply is text, such as a log, which may be far larger.
        yield samples.call(with_values(samples.maximal, {bulky: _across_buffers(64 if bulky else 1024)}))


def _across_buffers(buffer_kibibytes: int) -> str:
    """Returns a text of three-byte characters, to catch a guest that decodes each buffer separately."""
    return "潮" * (buffer_kibibytes * 1024 * 2 // 3 + 1)


def calls(samples: ReplySamples) -> Iterator[Call]:
    yield from free_text_calls(samples)
    if isinstance(samples.maximal, str):
        yield from _log_calls(samples)
    if _holds_a_file(samples):
        yield from (_file_call(samples, path, content) for path, content in _files().items())
    yield from (_unauthorized(samples, message) for message in texts().messages)


def token_like_calls(samples: ReplySamples) -> Iterator[Call]:
    """Serves texts that look like tokens.

    They have a check of their own, which a guest that masks secrets can list as a known failure.
    """
    lines = _token_like_lines()
    text, url = "\n".join(lines), f"https://example.com/tides.csv?token={_fake(29)}&sig={_fake(44)}"
    chosen: dict[Place, Json] = {}
    for place, scalar in samples.shape.scalars_in(samples.maximal):
        key = key_at(place)
        if scalar.kind == "string" and (not place or key in _kind_of_field() or "token" in key):
            chosen[place] = text if not place or (key in _BULKY_FIELDS and key != "name") else lines[0]
        elif scalar.kind == "uri" and key in _kind_of_field():
            chosen[place] = url
    yield samples.call(with_values(samples.maximal, chosen))
    if _holds_a_file(samples):
        yield _file_call(samples, ".env", text.encode())
    if samples.tool.access != "local":
        yield _unauthorized(samples, f"Bad credentials: {' '.join(lines[:4])}")


def _unauthorized(samples: ReplySamples, message: str) -> Call:
    return samples.call({"message": message}, 401, plain={})


def _fake(length: int) -> str:
    return ("FAKE0" * length)[:length]


def _token_like_lines() -> list[str]:
    """Returns fake secrets that maskers would match.

    They are built here so that scanners do not flag the file.
    """
    key = "RSA PRIVATE" + " KEY"
    claims = base64.urlsafe_b64encode(b'{"fake":"not a token"}').decode().rstrip("=")
    return [
        f"ghp_{_fake(36)}",
        f"Authorization: Bearer {_fake(40)}",
        f"github_pat_{_fake(22)}_{_fake(59)}",
        f"git clone https://x-access-token:ghs_{_fake(36)}@example.com/tidepool.git",
        *(f"GH_TOKEN=gh{letter}_{_fake(36)}" for letter in "our"),
        f"authorization: token {'0fa4e' * 8}",
        f"AWS_ACCESS_KEY_ID=AKIA{_fake(16)}",
        f"AWS_SECRET_ACCESS_KEY={_fake(40)}",
        f'password: "{_fake(12)}"  api_key={_fake(32)}  secret={_fake(20)}',
        f"xoxb-{'0' * 12}-{'0' * 12}-{_fake(24)} sk-{_fake(48)} npm_{_fake(36)}",
        f"{claims}.{claims}.{_fake(43)}",
        f"::add-mask::{_fake(16)}",
        f"-----BEGIN {key}-----\n{_fake(64)}\n-----END {key}-----",
    ]


def _log_calls(samples: ReplySamples) -> Iterator[Call]:
    yield from map(samples.call, texts().logs)
    stamp = "2026-03-14T16:42:31.1040000Z"
    yield samples.call("".join(f"{stamp} ok {number}\n" for number in range(12_000)))
    yield samples.call(f"{stamp} {'minified();' * 10_000}\n")
    # Not UTF-8: a tool that wrote Latin-1, a log that ends inside a character, and an archive.
    yield from map(samples.call, (b"Troms\xf8\n", "満潮".encode()[:-1], gzip.compress(b"ok\n", mtime=0)))


def _files() -> dict[str, bytes]:
    return {path: text.encode() for path, text in texts().files.items()} | {
        "logo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        "ports-latin-1.csv": "port;height\r\nTromsø;2,4\r\n".encode("latin-1"),
        "ports-utf-16.txt": "Tromsø\r\n".encode("utf-16"),
        "tides.csv.gz": gzip.compress(b"port,height\n", mtime=0),
        "package-lock.json": b'{"lockfileVersion": 3}\n' * 3_000,
    }


def _holds_a_file(samples: ReplySamples) -> bool:
    return isinstance(samples.typical, dict) and {"content", "encoding"} <= samples.typical.keys()


def _file_call(samples: ReplySamples, path: str, content: bytes) -> Call:
    encoded = base64.b64encode(content).decode()
    lines = "".join(f"{encoded[at : at + _BASE64_LINE]}\n" for at in range(0, len(encoded), _BASE64_LINE))
    file = {"name": path.rpartition("/")[2], "path": path, "size": len(content), "content": lines}
    params = {name: path for name, field in samples.tool.fields.items() if field.rule == "path"}
    return samples.call(samples.typical | file, params=params, plain=samples.typical)
