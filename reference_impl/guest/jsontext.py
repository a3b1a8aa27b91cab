"""Strict JSON. Unlike the standard library, msgspec refuses NaN, infinities and lone surrogates."""

import json
from typing import Any

import msgspec

from reference_impl.guest.failures import CallFailed

# Bad syntax, a wrong shape and bad Unicode are all ValueErrors; nesting can exhaust the stack.
NOT_JSON = (ValueError, RecursionError)

# `-0` is no unsigned integer, so it must not come out as 0.
_SIGNED_ZERO_DECODER = json.JSONDecoder(parse_int=lambda digits: -0.0 if digits == "-0" else int(digits))


def encode(value: object) -> str:
    return msgspec.json.encode(value).decode()


def decode_input(text: str, code: str) -> Any:
    """Parses the caller's JSON, or fails the call with exactly this code."""
    try:
        value = msgspec.json.decode(text)
        return _SIGNED_ZERO_DECODER.decode(text) if "-0" in text else value
    except NOT_JSON as error:
        raise CallFailed(code) from error


def decode_reply(text: str, code: str, shape: Any = Any) -> Any:
    """Parses GitHub's JSON, or fails the call with this code followed by the parser's message."""
    try:
        return msgspec.json.decode(text, type=shape)
    except NOT_JSON as error:
        raise CallFailed(f"{code}: {error}") from error


def find(value: Any, dotted_path: str) -> Any:
    """Returns the value at a path such as `a.b.c` in nested objects, or `msgspec.UNSET`."""
    for key in dotted_path.split("."):
        if not isinstance(value, dict) or key not in value:
            return msgspec.UNSET
        value = value[key]
    return value
