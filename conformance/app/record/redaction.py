"""Takes tokens, cookies and the parameters of signed URLs out of a reply."""

import re
from base64 import b64decode, b64encode, encodebytes
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from conformance.core.jsonvalue import NOT_JSON, Json, dump, parse

REDACTED = "[REDACTED]"

# This is an allow list, because any other header may reveal the account or the session.
_KEPT_HEADERS = ("content-type", "link", "location", "retry-after", "x-github-api-version-selected")

_ANY_TOKEN = r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|eyJ[\w-]{8,500}\.eyJ[\w-]+\.[\w-]+"
# A character may be written as a percent-escape, a doubly encoded one, or a JSON escape.
_ESCAPE = r"(?:%|%25|\\{1,4}u00)"
_SECRET_KEY = re.compile(r"(^|_)(token|secret|password)$", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"(?<=://)[^\s/?#@:\"]*:[^\s/?#@\"]+@")
_QUERY = re.compile(r'\?[^\s"<>]+')
_SIGNATURE = re.compile(
    r"([?&;]|\\u0026)(sig|jwt|([a-z]+[_-]){0,3}(token|signature|credential))=[\w%+/-]", re.IGNORECASE
)
_AFTER_A_URL = ")]}'`.,;\\"
_SHORTEST_BASE64 = 12
"""A shorter piece of the encoded token would also match unrelated text by chance."""


class Redactor:
    def __init__(self, token: str) -> None:
        own = "".join(f"(?:{re.escape(each)}|{_ESCAPE}(?i:{ord(each):02x}))" for each in token)
        self._own = re.compile("|".join([own, *map(re.escape, _in_base64(token))]))
        self._tokens = re.compile(f"{self._own.pattern}|{_ANY_TOKEN}", re.ASCII)

    def holds_own_token(self, text: str) -> bool:
        return self._own.search(text) is not None

    def headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        return {name: self.text(headers[name]) for name in _KEPT_HEADERS if name in headers}

    def body(self, body: bytes) -> bytes:
        """Redacts a body. One that holds no secret is returned byte for byte."""
        value = parse(body)
        if value is NOT_JSON:
            return self._bytes(body)
        clean = self._value(value)
        # The raw text is searched too, because the parser drops the first value of a repeated key.
        if clean == value and not self._tokens.search(body.decode()):
            return body
        return dump(clean).encode()

    def text(self, text: str) -> str:
        text = _PASSWORD_IN_URL.sub("", _QUERY.sub(_unless_signed, text))
        return self._tokens.sub(REDACTED, text)

    def _bytes(self, data: bytes) -> bytes:
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def _value(self, value: Json) -> Json:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if not isinstance(value, dict):
            return value
        if value.get("encoding") == "base64" and isinstance(value.get("content"), str):
            value = value | {"content": self._file(value["content"])}
        return {
            self.text(key): REDACTED if _is_secret(key, item) else self._value(item)
            for key, item in value.items()
        }

    def _file(self, content: str) -> str:
        try:
            data = b64decode(content)
        except ValueError:
            return content
        clean = self._bytes(data)
        return content if clean == data else encodebytes(clean).decode()


def _is_secret(key: str, value: Json) -> bool:
    """Whether a key names a secret, as a private repository's `temp_clone_token` does."""
    return isinstance(value, str) and bool(value) and _SECRET_KEY.search(key) is not None


def _unless_signed(match: re.Match[str]) -> str:
    """Drops the whole query of a signed URL, which also holds key ids, tenants and expiry times."""
    query = match[0]
    return query[len(query.rstrip(_AFTER_A_URL)) :] if _SIGNATURE.search(unquote(query)) else query


def _in_base64(token: str) -> Iterator[str]:
    """Yields the token's base64 form for each of the three offsets at which it may lie in encoded data."""
    for offset in range(3):
        rest = token.encode()[offset:]
        if len(groups := b64encode(rest[: len(rest) // 3 * 3]).decode()) >= _SHORTEST_BASE64:
            yield groups
