"""Text as people and programs write it, in every field of a reply that can hold it."""

import base64
import gzip
from collections.abc import Iterator
from functools import cache

from conformance.contract.compaction import Place
from conformance.contract.model import MAX_TEXT
from conformance.contract.reply_shapes import ReplyShape
from conformance.core.jsonvalue import Json
from conformance.suites.replies.samples import key_at, scalars_in, with_each
from conformance.suites.replies.tables import TextKind, texts
from conformance.suites.replies.turns import Draft, Turn

_BULKY_FIELDS = ("body", "patch", "content", "message", "bio", "description", "name")
_BASE64_LINE = 60
_LONG_TEXT = 4_200
_WIDE_LINE = "Tide at Tromsø: 満潮 🌊 прилив\r\n"


@cache
def _kind_of_field() -> dict[str, TextKind]:
    return {field: kind for kind in texts().kinds.values() for field in kind.fields}


def written_places(shape: ReplyShape, body: Json) -> dict[Place, TextKind]:
    kinds = _kind_of_field()
    return {
        place: kind
        for place, scalar in scalars_in(shape, body)
        if (kind := kinds.get(key_at(place)))
        and scalar.kind in ("string", "uri", "email")
        # Only a URL fits a field that must hold one, and so on.
        and (scalar.kind == "string" or kind is texts().kinds[scalar.kind])
    }


def bulky_place(shape: ReplyShape, body: Json) -> Place | None:
    """The string that is most likely to be long."""

    def rank(place: Place) -> tuple[int, int]:
        key = key_at(place)
        return len(place), (*_BULKY_FIELDS, key).index(key)

    strings = [place for place, scalar in scalars_in(shape, body) if scalar.kind == "string"]
    return min([each for each in strings if key_at(each) in _BULKY_FIELDS] or strings, key=rank, default=None)


def written_drafts(turn: Turn) -> Iterator[Draft]:
    """Each field meets each text of its kind."""
    places = written_places(turn.shape, turn.fullest)
    for number in range(max((len(kind.values) for kind in places.values()), default=0)):
        chosen = {place: kind.values[number % len(kind.values)] for place, kind in places.items()}
        yield Draft(_holding(turn.fullest, chosen))
    if (bulky := bulky_place(turn.shape, turn.fullest)) is not None:
        # All prose is long, and the main text is at GitHub's limit.
        longest = (_WIDE_LINE * (MAX_TEXT // len(_WIDE_LINE) + 1))[:MAX_TEXT]
        prose = [place for place, kind in places.items() if kind is texts().kinds["prose"]]
        main = [place for place in (bulky, *prose) if (len(place), place[-1:]) == (len(bulky), bulky[-1:])]
        chosen = dict.fromkeys(prose, longest[:_LONG_TEXT]) | dict.fromkeys(main, longest)
        yield Draft(_holding(turn.fullest, chosen))
        yield Draft(_holding(turn.fullest, {bulky: _across_buffers(64 if bulky else 1024)}))


def _across_buffers(kibibytes: int) -> str:
    """Three bytes a character: of two ends of a buffer up to that size, one falls inside a character."""
    return "潮" * (kibibytes * 1024 * 2 // 3 + 1)


def drafts(turn: Turn) -> Iterator[Draft]:
    yield from written_drafts(turn)
    if isinstance(turn.fullest, str):
        yield from _log_drafts()
    if _holds_a_file(turn):
        yield from (_file_draft(turn, path, content) for path, content in _files().items())
    yield from map(_unauthorized, texts().messages)


def token_like_drafts(turn: Turn) -> Iterator[Draft]:
    """Apart from other text, because to mask these is a policy that a team may want to list as its own."""
    lines = _token_like_lines()
    text, url = "\n".join(lines), f"https://example.com/tides.csv?token={_fake(29)}&sig={_fake(44)}"
    chosen: dict[Place, Json] = {}
    for place, scalar in scalars_in(turn.shape, turn.fullest):
        key = key_at(place)
        if scalar.kind == "string" and (not place or key in _kind_of_field() or "token" in key):
            chosen[place] = text if not place or key in _BULKY_FIELDS[:-1] else lines[0]
        elif scalar.kind == "uri" and key in _kind_of_field():
            chosen[place] = url
    yield Draft(_holding(turn.fullest, chosen))
    if _holds_a_file(turn):
        yield _file_draft(turn, ".env", text.encode())
    if turn.tool.access != "local":
        yield _unauthorized(f"Bad credentials: {' '.join(lines[:4])}")


def _holding(body: Json, chosen: dict[Place, Json]) -> Json:
    return with_each(body, chosen, lambda _, text: text)


def _unauthorized(message: str) -> Draft:
    return Draft({"message": message}, 401, plain={})


def _fake(length: int) -> str:
    return ("FAKE0" * length)[:length]


def _token_like_lines() -> list[str]:
    """They match what maskers look for, and open nothing. Built here, so that no scanner finds one."""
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


def _log_drafts() -> Iterator[Draft]:
    yield from map(Draft, texts().logs)
    stamp = "2026-03-14T16:42:31.1040000Z"
    yield Draft("".join(f"{stamp} ok {number}\n" for number in range(12_000)))
    yield Draft(f"{stamp} {'minified();' * 10_000}\n")
    # Not UTF-8: a tool that wrote Latin-1, a log that ends inside a character, and an archive.
    yield from map(Draft, (b"Troms\xf8\n", "満潮".encode()[:-1], gzip.compress(b"ok\n", mtime=0)))


def _files() -> dict[str, bytes]:
    return {path: text.encode() for path, text in texts().files.items()} | {
        "logo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        "ports-latin-1.csv": "port;height\r\nTromsø;2,4\r\n".encode("latin-1"),
        "ports-utf-16.txt": "Tromsø\r\n".encode("utf-16"),
        "tides.csv.gz": gzip.compress(b"port,height\n", mtime=0),
        "package-lock.json": b'{"lockfileVersion": 3}\n' * 3_000,
    }


def _holds_a_file(turn: Turn) -> bool:
    return isinstance(turn.everyday, dict) and {"content", "encoding"} <= turn.everyday.keys()


def _file_draft(turn: Turn, path: str, content: bytes) -> Draft:
    encoded = base64.b64encode(content).decode()
    lines = "".join(f"{encoded[at : at + _BASE64_LINE]}\n" for at in range(0, len(encoded), _BASE64_LINE))
    file = {"name": path.rpartition("/")[2], "path": path, "size": len(content), "content": lines}
    params = {name: path for name, field in turn.tool.fields.items() if field.rule == "path"}
    return Draft(turn.everyday | file, params=params, plain=turn.everyday)
