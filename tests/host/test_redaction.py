"""What a recording loses, and what it keeps."""

import json
from base64 import b64decode, b64encode, encodebytes
from urllib.parse import quote

import pytest

from conformance.app.record.redaction import Redactor
from conformance.contract.fixtures import fixture, fixture_names
from conformance.targets.mcp.canary import Canary

CANARY = Canary()
TOKEN = CANARY.token.removeprefix("ghp_")  # so that only knowing it can find it
REDACTOR = Redactor(TOKEN)
URL = "https://storage.invalid/a.txt"


def file_of(content):
    return json.dumps({"encoding": "base64", "content": encodebytes(content.encode()).decode()}).encode()


@pytest.mark.parametrize(
    "body", ['{"a": ["x%sx"]}', '{"%s": 1}', '{"a": "%s", "a": 1}', "log %s\n", "\udcff%s"]
)
@pytest.mark.parametrize(
    "spelling",
    [
        TOKEN,
        "".join(f"%{ord(each):02X}" for each in TOKEN),
        "".join(f"\\u{ord(each):04x}" for each in TOKEN),
        *(b64encode(f"{user}:{TOKEN}".encode()).decode() for user in ("a", "ab", "abc")),
    ],
    ids=["plain", "percent", "json", "base64-2", "base64-0", "base64-1"],
)
def test_the_token_goes_in_every_spelling_and_place(body, spelling):
    echoed = (body % spelling).encode(errors="surrogateescape")
    assert CANARY.spelling_in(echoed)
    assert CANARY.spelling_in(REDACTOR.body(echoed)) is None


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (f"{URL}?se=2026&sig=a%2Bb&skoid=1 next", f"{URL} next"),
        (f"{URL}?token=AABBCC", URL),
        (f"{URL}?X-Amz-Date=1&X-Amz-Signature=ab", URL),
        (f"{URL}?X-Amz-Security-Token=ab", URL),
        (f"![shot]({URL}?jwt=abc).", f"![shot]({URL})."),
        (f'<img src="{URL}?a=1&amp;sig=b">', f'<img src="{URL}">'),
        (f"{URL}?a=1\\u0026sig=b", URL),
        (f"{URL}?next={quote(f'{URL}?sig=b', safe='')}", URL),
        ("https://x-access-token:hunter2@git.invalid/r", "https://git.invalid/r"),
        ("ghs_" + "a" * 36, "[REDACTED]"),
        ("github_pat_" + "a_1" * 27, "[REDACTED]"),
        ("Bearer eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln", "Bearer [REDACTED]"),
    ],
)
def test_other_secrets_go_from_json_logs_and_files(text, clean):
    assert REDACTOR.body(text.encode()) == clean.encode()
    assert json.loads(REDACTOR.body(json.dumps({"a": [text]}).encode())) == {"a": [clean]}
    assert b64decode(json.loads(REDACTOR.body(file_of(text)))["content"]) == clean.encode()


def test_a_field_that_is_named_as_a_secret_goes():
    body = b'{"temp_clone_token":"AABB","secret":"","token":null,"tokens_url":"u"}'
    assert REDACTOR.body(body) == body.replace(b"AABB", b"[REDACTED]")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff\r\n",
        b'{\n  "a": "\\u00e9", "b": 1.50\n}\n',
        b'"https://api.github.com/r?ref=main&page=2&q=token"',
        b'"Why? See highs_and_lows_of_the_week_in_one_table, ssh://git@host.invalid"',
        b'{"encoding":"base64","content":"not base64 \xc3\xa9"}',
        file_of("plain text " * 20),
    ],
)
def test_a_body_without_a_secret_keeps_every_byte(body):
    assert REDACTOR.body(body) == body


def test_full_shaped_replies_are_kept():
    assert [name for name in fixture_names() if REDACTOR.body(fixture(name).body) != fixture(name).body] == []
