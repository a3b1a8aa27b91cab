"""Encodes and decodes messages, which travel as one JSON object on each line."""

import json
from collections.abc import Callable
from typing import Final

import msgspec

from conformance.core.errors import ImplementationFault
from conformance.core.jsonvalue import Json

MAX_DEPTH: Final = 256
EXCERPT_BYTES: Final = 160

Decoder = Callable[[bytes | bytearray], dict[str, Json] | None]
"""Decodes one line. It returns None for a line that is to be skipped."""

# Only LF ends a line, but many line readers also split at these, so they travel escaped.
_LOOKALIKE_LINE_ENDS: Final = [(end.encode(), b"\\u%04x" % ord(end)) for end in "\x85\u2028\u2029"]


def encode_line(message: Json) -> bytes:
    line = msgspec.json.encode(message)
    if not line.isascii():
        for raw, escaped in _LOOKALIKE_LINE_ENDS:
            line = line.replace(raw, escaped)
    return line + b"\n"


def decode_line(line: bytes | bytearray) -> dict[str, Json]:
    """Raises ImplementationFault for anything but one JSON object in UTF-8."""
    try:
        message = msgspec.json.decode(line.decode())
    except UnicodeDecodeError as error:
        at = f"at byte {error.start:,}: {excerpt(line[max(error.start - 40, 0) :])}"
        raise ImplementationFault("writes a line that is not UTF-8", at) from None
    except RecursionError:
        raise _too_deep(line) from None
    except msgspec.DecodeError as error:
        hint = "" if line.startswith(b"{") else " Standard output is for messages; log to standard error."
        detail = f"{excerpt(line)}: {error}.{hint}"
        raise ImplementationFault("writes a line that is not JSON", detail) from None
    if not isinstance(message, dict):
        raise ImplementationFault("writes a line that is not a JSON object", excerpt(line))
    if len(line) > 2 * MAX_DEPTH and _is_too_deep(message):
        raise _too_deep(line)
    return message


def decode_or_skip(line: bytes | bytearray) -> dict[str, Json] | None:
    """Decodes a JSON-RPC message, and skips a banner or a log line as MCP's clients do."""
    try:
        message = json.loads(line.decode(errors="replace"))
        if b"\\ud" in line:  # JavaScript writes half a surrogate pair where it has cut a text.
            message = json.loads(json.dumps(message, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) and "jsonrpc" in message else None


def excerpt(data: bytes | bytearray) -> str:
    """Quotes the start of some output, with every character escaped that a terminal would act on."""
    text = repr(data[:EXCERPT_BYTES].decode(errors="backslashreplace"))
    return text if len(data) <= EXCERPT_BYTES else f"{text}…"


def _too_deep(line: bytes | bytearray) -> ImplementationFault:
    return ImplementationFault("sends a deeply nested message", f"over {MAX_DEPTH} levels: {excerpt(line)}")


def _is_too_deep(message: Json) -> bool:
    level = [message]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return False
    return True
