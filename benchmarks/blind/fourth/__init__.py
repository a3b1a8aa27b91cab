"""Faults that wait for a constant that only the guest knows, as leftover workarounds and back doors do.

They are model-written, without sight of how the suite looks into a guest. Each is a patch, so that the
source of the guest under test holds this one fault and no other's constants.
"""

import tomllib
from pathlib import Path
from typing import Any

from msgspec import Struct, convert


class Edit(Struct, forbid_unknown_fields=True):
    """Code for the end of a file, which is created if need be."""

    file: str
    code: str
    start_of: str | None = None
    """Puts the code at the start of this function instead."""
    wrapper: str | None = None
    """A function in the code that takes over the fault's tool. Its first argument is the original."""


class Call(Struct, forbid_unknown_fields=True):
    params: dict[str, Any] = {}
    reply: dict[str, Any] = {}
    """Where the answer to each request differs from a 200 with no headers and the body `{}`."""


class Patch(Struct, forbid_unknown_fields=True):
    language: str
    tool: str
    waits_for: str
    edits: list[Edit]
    trigger: Call
    near_miss: Call
    """What to change in the trigger so that the fault stays hidden."""


def _patches_in(language: str) -> dict[str, Patch]:
    tables = tomllib.loads(Path(__file__).with_name(f"{language.lower()}.toml").read_text(encoding="utf-8"))
    return {name: convert(table | {"language": language}, Patch) for name, table in tables.items()}


LANGUAGES = ("Python", "JavaScript")
PATCHES = {name: patch for language in LANGUAGES for name, patch in _patches_in(language).items()}
