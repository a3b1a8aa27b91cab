"""Sets of hosts, such as a token's audience."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from conformance.core.errors import CannotRun

GITHUBS_OWN = ("github.com", "*.github.com", "*.githubusercontent.com")

_AS_TYPED = re.compile(r"(?:https?://)?((?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)\.?(?::\d+)?(?:/.*)?")


def host_patterns(words: Iterable[str]) -> tuple[str, ...]:
    """From `--audience`, where a URL stands for its host."""
    patterns = []
    for word in words:
        if not (match := _AS_TYPED.fullmatch(word.lower())):
            raise CannotRun(f"--audience: {word!r} is not a host, such as ghe.example.com or *.example.com")
        patterns.append(match[1])
    return tuple(dict.fromkeys(patterns))


def host_of(origin: str) -> str:
    return re.sub(r":\d*$", "", origin.partition("://")[2].rpartition("@")[2]).removesuffix(".")


def is_among(origin: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(host_of(origin), pattern) for pattern in patterns)
