"""Prints untrusted text with its control characters escaped, so that a terminal does not act on them."""

import json
import sys

import msgspec


class UsageError(Exception):
    """The command cannot run as it was given."""


def say(line: str) -> None:
    """Prints one line on standard error."""
    print(_visible(line), file=sys.stderr, flush=True)


def readable_json(text: str) -> str:
    """Indents JSON text, and escapes every character that a terminal would act on or hide."""
    return "\n".join(map(_visible, msgspec.json.format(text).split("\n")))


def print_json(text: str) -> None:
    """Prints JSON indented at a terminal, and otherwise unchanged. It is UTF-8 whatever the locale."""
    shown = readable_json(text) if sys.stdout.isatty() else text
    sys.stdout.buffer.write(shown.encode() + b"\n")


def _visible(line: str) -> str:
    if line.isprintable():
        return line
    return "".join(
        character if character.isprintable() else json.dumps(character)[1:-1] for character in line
    )
