"""Limits a tool's output. A longer one becomes one JSON string, whose first line says what was cut."""

import json
from bisect import bisect_right

from reference_impl.guest.declaration import Tool
from reference_impl.guest.jsontext import encode
from reference_impl.host.errors import SetupError
from reference_impl.host.hints import how_to_ask_for_less

MIN_CAP_BYTES = 256
"""The smallest limit that leaves room for that first line."""


def check_cap(cap: int | None) -> int | None:
    if cap is not None and cap < MIN_CAP_BYTES:
        raise SetupError(f"The cap on output must be at least {MIN_CAP_BYTES} bytes.")
    return cap


def within_cap(tool: Tool, output: str, cap: int | None) -> str:
    if cap is None or _size(output) <= cap:
        return output
    log = json.loads(output) if tool.raw_output else None
    text = log if isinstance(log, str) else output
    total = _size(text)

    def keeping(length: int) -> str:
        if text is log:
            kept = _from_a_line_start(text, len(text) - length)
            note = f"the first {total - _size(kept):,} of this log's {total:,} bytes. Its end follows."
        else:
            kept = text[:length]
            note = f"the last {total - _size(kept):,} of {total:,} bytes of JSON. The call succeeded."
            note = " ".join(filter(None, [note, how_to_ask_for_less(tool)]))
        return encode(f"[Cut: {note}]\n{kept}")

    # Escapes make a character take one to six bytes, so search for the longest length that fits.
    lengths = range(min(cap, len(text)) + 1)
    return keeping(bisect_right(lengths, cap, key=lambda length: _size(keeping(length))) - 1)


def _from_a_line_start(text: str, start: int) -> str:
    """Returns the text from `start` on, without its partial first line unless that is over half of it."""
    line_end = text.find("\n", max(start - 1, 0), (start + len(text)) // 2)
    return text[max(line_end + 1, start) :]


def _size(text: str) -> int:
    return len(text.encode())
