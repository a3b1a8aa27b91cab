"""Decides which of a target's constants may go into a call.

A secret is never sent. So no spelling of it can come back in a finding, a trace, a saved case or a corpus.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from conformance.core.names import split_name
from conformance.core.secrets import HIDDEN, is_secret, names_a_secret, replace_secrets

_SHORTEST = 4
_SHORTEST_GENERATED = 16
_MAX_FILE_BYTES = 1 << 20
_KINDS_OF_KEY = re.compile(
    r"(?i)(api|secret|private|access|signing|master|admin|auth|app|license|ssh)[_.-]?key"
)
_IDENTIFIER = re.compile(r"[0-9a-f]{7,40}|[A-Z]{1,4}_kw[\w-]+")
_NAMES_AN_IDENTIFIER = re.compile(r"(^|_)(sha|ref|commit|commitish|id)$")


@cache
def names_a_credential(name: str) -> bool:
    """In source code an `author`, a `key` and a `TOKEN_PREFIX` are no secrets, although a variable may be."""
    words = split_name(name)
    if not words or len(name) > 60 or " " in name:
        return False
    last = words[-1].removesuffix("s") if words[-1] != "pass" else "pass"
    if last == "key":
        return bool(_KINDS_OF_KEY.search(name))
    return names_a_secret(last) and last != "author" and name != "pass"


class SecretFilter:
    def __init__(
        self, named: Iterable[str], is_in_source: Callable[[str], bool], files: Collection[Path]
    ) -> None:
        """`named` are the constants that stand under a secret's name, and `files` are the target's source."""
        variables = [(name, value) for name, value in os.environ.items() if name != "PWD"]
        of_variables = (value for name, value in variables if names_a_secret(name) and is_secret(name, value))
        self._secrets = {text.lower() for text in (*named, *of_variables) if len(text) >= _SHORTEST}
        self._variables = {value.lower() for _, value in variables}
        self._outside: list[str] = []
        """The texts of the files that the target has read as it ran."""
        self._is_in_source = is_in_source
        self._read = {str(file) for file in files}

    def note_opened(self, files: Iterable[str]) -> None:
        for file in files:
            path = Path(file).resolve() if file not in self._read else None
            if path and str(path) not in self._read and os.path.isfile(path):  # noqa: PTH113 (it never raises)
                with suppress(OSError), path.open("rb") as opened:
                    self._outside.append(opened.read(_MAX_FILE_BYTES).decode(errors="replace").lower())
            self._read.add(file)

    def allows(self, constant: object, names: Collection[str] = ()) -> bool:
        """`names` are those of the test in which the target uses it."""
        text = str(constant)
        if len(text) < _SHORTEST:
            return True
        if any(map(names_a_credential, names)) or self.is_in(text):
            return False
        lower = text.lower()
        if len(text) >= 2 * _SHORTEST and any(lower in secret for secret in self._secrets):
            return False
        if not self._is_in_source(text) and self._is_from_outside(lower):
            return False
        if _IDENTIFIER.fullmatch(text) and any(map(_NAMES_AN_IDENTIFIER.search, names)):
            return True  # The target compares it with a commit or a node.
        is_long = len(text) >= _SHORTEST_GENERATED or "@" in text
        return not is_long or replace_secrets("", text, lambda name, secret: HIDDEN) == text

    def _is_from_outside(self, text: str) -> bool:
        holds_a_variable = any(each in text for each in self._variables if len(each) >= 2 * _SHORTEST)
        return text in self._variables or holds_a_variable or any(text in each for each in self._outside)

    def is_in(self, text: str) -> bool:
        """Whether the text holds one of the secrets that are known by name."""
        lower = text.lower()
        return lower in self._secrets or any(
            each in lower for each in self._secrets if len(each) > _SHORTEST + 1
        )
