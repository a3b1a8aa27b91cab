"""Finds the literals in a component. Rust and Go store them end to end, so pointers say where to cut."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

_CORE_HEADER = b"\0asm\x01\0\0\0"
_MODULE, _COMPONENT = 1, 4
_CODE, _DATA = 10, 11
_MAX_NESTING = 8
_LONGEST = 200
_SHORTEST_STRAY = 8
"""A shorter text that nothing points to is most likely part of a table of numbers."""

_NUMBER = rb"[\x80-\xff]{0,9}[\x00-\x7f]"
_ADDRESS = re.compile(rb"\x41([\x80-\xff]{1,4}[\x00-\x7f])(?:\x41([\x00-\x3f]))?")  # i32.const, then a length
_CONSTANT = re.compile(rb"[\x41\x42]([\x80-\xff]{3,9}[\x00-\x7f])")  # i32.const or i64.const
_TEXT = re.compile(rb"(?:[ -~\t\n\r]|[\xc2-\xf4][\x80-\xbf]{1,3}){2,}")


def is_wasm(content: bytes) -> bool:
    return content.startswith(b"\0asm")


def literals(binary: bytes) -> list[str]:
    found: list[bytes] = []
    with suppress(ValueError):  # wasmtime says what is wrong with a broken file
        for code, data in _modules(binary, 0):
            found += _in_data(code, list(_segments(data)))
            found += _in_code(code)
    return [each.decode(errors="ignore") for each in found]


def _value(encoded: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(encoded))


def _number(binary: bytes, at: int) -> tuple[int, int]:
    """A LEB128 number, and where it ends."""
    if not (match := re.compile(_NUMBER).match(binary, at)):
        raise ValueError("the file ends within a number")
    return _value(match[0]), match.end()


def _sections(binary: bytes) -> Iterator[tuple[int, bytes]]:
    at = len(_CORE_HEADER)
    while at < len(binary):
        size, start = _number(binary, at + 1)
        yield binary[at], binary[start : start + size]
        at = start + size


def _modules(binary: bytes, depth: int) -> Iterator[tuple[bytes, bytes]]:
    """Gives the code section and the data section of each module."""
    if binary.startswith(_CORE_HEADER):
        sections = dict(_sections(binary))
        yield sections.get(_CODE, b""), sections.get(_DATA, b"\0")
    elif depth < _MAX_NESTING:
        for kind, content in _sections(binary):
            if kind in (_MODULE, _COMPONENT):
                yield from _modules(content, depth + 1)


def _segments(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Gives each data segment with its address, which is 0 if it is only known at run time."""
    count, at = _number(data, 0)
    for _ in range(count):
        mode, at = _number(data, at)
        address = 0
        if mode != 1:  # not a passive one
            at = _number(data, at)[1] if mode == 2 else at
            is_constant = data[at : at + 1] == b"\x41"
            address, at = _number(data, at + 1)
            address, at = address if is_constant else 0, data.index(b"\x0b", at) + 1
        size, at = _number(data, at)
        yield address, data[at : at + size]
        at += size


def _in_data(code: bytes, segments: list[tuple[int, bytes]]) -> Iterator[bytes]:
    pointers = {(_value(address), _value(length)) for address, length in _ADDRESS.findall(code)}
    end = max((address + len(content) for address, content in segments), default=0)
    for address, content in segments:
        aligned = content[-address % 4 :]
        words = (word for (word,) in struct.iter_unpack("<I", aligned[: len(aligned) // 4 * 4]))
        pointers.update(pair for pair in pairwise(words) if 0 < pair[1] <= _LONGEST < pair[0] < end)
    slices = sorted(pointers)
    for address, content in segments:
        for run in _TEXT.finditer(content):
            first, last = address + run.start(), address + run.end()
            within = slices[bisect_right(slices, (first, -1)) : bisect_right(slices, (last, -1))]
            if not within and len(run[0]) < _SHORTEST_STRAY:
                continue
            spans = {(start, start + length) for start, length in within if start + length <= last}
            spans.update(pairwise(sorted({first, last, *(edge for span in spans for edge in span)})))
            yield from (content[start - address : stop - address] for start, stop in sorted(spans))


def _in_code(code: bytes) -> Iterator[bytes]:
    """A compiler compares a short string as a number."""
    for encoded in _CONSTANT.findall(code):
        text = (_value(encoded) % 2**64).to_bytes(8, "little").rstrip(b"\0")
        if re.fullmatch(rb"[ -~]{4,}", text):
            yield text
