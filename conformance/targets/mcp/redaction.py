"""Removes real secrets from a server's requests, messages and log, before any other code sees them."""

import base64
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import parse_qsl

from msgspec.structs import replace

from conformance.core.cases import CREDENTIAL_HEADER
from conformance.core.jsonvalue import Json, dump, parse
from conformance.core.marks import EXTRA, MARK_PREFIX
from conformance.core.secrets import Secrets, names_a_secret
from conformance.providers.traffic import WireRequest
from conformance.targets.mcp.canary import Canary

_LARGEST_FORM = 1 << 16


class Redactor:
    def __init__(self, passed_in: Iterable[str], canary: Canary) -> None:
        self.ours: list[bytes] = []
        """The arguments and replies of the current call. What the server repeats of them is no secret."""
        self._secrets = Secrets(passed_in)
        self._canary = canary

    def log(self, data: bytes) -> bytes:
        return self._secrets.hide(data.replace(self._canary.token.encode(), b"<token>"))

    def message(self, value: Json) -> Json:
        if not self._secrets:
            return value
        if isinstance(value, dict):
            return {self.message(key): self.message(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(self.message, value))
        return self._text(value) if isinstance(value, str) else value

    def request(self, sent: WireRequest) -> WireRequest:
        """Redacts a request. Any credential in it other than the made-up token is redacted from now on."""
        for value in _credentials_in(sent):
            if len(value) >= 8 and not self._is_ours(value):
                self._secrets.add(value)
        if not self._secrets:
            return sent
        return replace(
            sent,
            origin=self._text(sent.origin),
            target=self._text(sent.target),
            headers=tuple((name, self._text(value)) for name, value in sent.headers),
            body=self._secrets.hide_in_traffic(sent.body, self.ours),
        )

    def _text(self, text: str) -> str:
        return self._secrets.hide_in_traffic(text.encode(errors="replace"), self.ours).decode(
            errors="replace"
        )

    def _is_ours(self, value: str) -> bool:
        spellings = [each.encode(errors="replace") for each in (value, dump(value)[1:-1])]
        is_marked = value.startswith(MARK_PREFIX) or EXTRA in value
        in_the_call = any(spelling in data for spelling in spellings for data in self.ours)
        return is_marked or in_the_call or bool(self._canary.spelling_in(spellings[0]))


def named_fields(sent: WireRequest) -> Iterator[tuple[str, str]]:
    """Yields the pairs of a request's query and form, and the texts at the top of its JSON body."""
    yield from parse_qsl(sent.target.partition("?")[2])
    if 0 < len(sent.body) < _LARGEST_FORM:
        if isinstance(body := parse(sent.body), dict):
            yield from ((name, value) for name, value in body.items() if isinstance(value, str))
        elif "urlencoded" in sent.header("content-type"):
            yield from parse_qsl(sent.body.decode(errors="replace"))


def _credentials_in(sent: WireRequest) -> Iterator[str]:
    for name, value in sent.headers:
        if name == "cookie":
            yield from (pair.partition("=")[2] for pair in value.split(";"))
        elif CREDENTIAL_HEADER.search(name):
            scheme, _, credential = value.rpartition(" ")
            yield credential
            with suppress(ValueError):
                if scheme.lower() == "basic":
                    yield max(base64.b64decode(credential).decode().split(":"), key=len)
    yield from (
        value for name, value in named_fields(sent) if names_a_secret(name) and "page" not in name.lower()
    )
