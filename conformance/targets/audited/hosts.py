"""Decides whether a request goes to a token's audience, or to a host that a manifest allows."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import urlsplit

from conformance.core.errors import CannotRun
from conformance.core.marks import MARK_PREFIX

GITHUBS_OWN = ("github.com", "*.github.com")
"""The hosts to which `gh` sends a github.com token. It sends none to githubusercontent.com."""

_DEFAULT_PORTS = {"http": 80, "https": 443}

_AS_TYPED = re.compile(r"(?:https?://)?((?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)\.?(?::\d+)?(?:/.*)?")


def host_patterns(words: Iterable[str]) -> tuple[str, ...]:
    """Reads the values of `--audience`. A URL stands for its host."""
    patterns = []
    for word in words:
        if not (match := _AS_TYPED.fullmatch(word.lower())):
            raise CannotRun(f"--audience: {word!r} is not a host, such as ghe.example.com or *.example.com")
        patterns.append(match[1])
    return tuple(dict.fromkeys(patterns))


def host_of(origin: str) -> str:
    return re.sub(r":\d*$", "", origin.partition("://")[2].rpartition("@")[2]).removesuffix(".")


def is_among(origin: str, patterns: Iterable[str]) -> bool:
    """Whether an origin's host matches a pattern. As in `gh`, a wildcard covers subdomains at any depth."""
    return any(fnmatchcase(host_of(origin), pattern) for pattern in patterns)


def is_named_in(origin: str, arguments: str) -> bool:
    """Whether a host came from a call's arguments: it is among them, or it holds one of their marks."""
    return MARK_PREFIX in origin or host_of(origin) in arguments.lower()


class NetworkTarget(NamedTuple):
    """A destination that a package's manifest allows. A scheme or port of None allows any."""

    scheme: str | None
    host: str
    port: int | None

    def __str__(self) -> str:
        scheme = f"{self.scheme}://" if self.scheme else ""
        return scheme + self.host + ("" if self.port is None else f":{self.port}")

    def allows(self, origin: str) -> bool:
        """Whether the origin matches. As in IronClaw, a wildcard covers one label, and a final dot counts."""
        try:
            url = urlsplit(origin)
            port = _DEFAULT_PORTS[url.scheme] if url.port is None else url.port
        except (KeyError, ValueError):
            return False
        if url.scheme not in _DEFAULT_PORTS or not url.hostname:
            return False
        label, _, parent = url.hostname.partition(".")
        spellings = ["*", url.hostname, *([f"*.{parent}"] if label else [])]
        return self.host in spellings and self.scheme in (None, url.scheme) and self.port in (None, port)
