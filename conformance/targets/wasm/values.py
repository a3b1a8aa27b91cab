"""Component values to and from wasmtime's C API.

wasmtime's own Python conversion takes a microsecond for each byte of a `list<u8>`, and reflects on
types at each call. This one moves bytes in bulk, and needs no types: `world` has checked them.
It uses wasmtime's private bindings, which is why the dependency is pinned to one major version.
"""

import ctypes
from typing import Any, NamedTuple, TypeAlias

from wasmtime import _ffi

ffi: Any = _ffi
RawValue: Any = ffi.wasmtime_component_val_t


class U16(int):
    pass


class U64(int):
    pass


class Enum(str):
    pass


class Some(NamedTuple):
    value: "Value"


class WitResult(NamedTuple):
    ok: bool
    value: "Value"


Value: TypeAlias = "bool | U16 | U64 | Enum | str | bytes | Some | WitResult | dict[str, Value] | None"


def option(text: str | None) -> Value:
    return None if text is None else Some(text)


_BOOL, _U8, _U16, _U32, _U64, _STRING, _LIST, _RECORD, _VARIANT, _ENUM, _OPTION, _RESULT = (
    getattr(ffi, f"WASMTIME_COMPONENT_{name}").value
    for name in "BOOL U8 U16 U32 U64 STRING LIST RECORD VARIANT ENUM OPTION RESULT".split()  # noqa: SIM905
)

# In C each byte of a list is a whole tagged value.
_STRIDE = ctypes.sizeof(RawValue)
_PAYLOAD = RawValue.of.offset
_TAGGED_BYTE = bytes(RawValue(kind=_U8))
_CHUNK = 4096
"""Bytes are converted in chunks of this size, which fit into the processor's cache."""


def lift(raw: Any) -> Any:
    """Copies a C value to Python.

    A record becomes a dict, a variant a pair, an option its payload or None.
    """
    kind, of = raw.kind, raw.of
    if kind == _STRING:
        return _text(of.string)
    if kind == _OPTION:
        return lift(of.option[0]) if of.option else None
    if kind == _ENUM:
        return _text(of.enumeration)
    if kind == _U32:
        return of.u32
    if kind == _LIST:
        return ctypes.string_at(of.list.data, of.list.size * _STRIDE)[_PAYLOAD::_STRIDE]
    if kind == _RECORD:
        return {_text(field.name): lift(field.val) for field in of.record.data[: of.record.size]}
    if kind == _VARIANT:
        return _text(of.variant.discriminant), lift(of.variant.val[0])
    raise TypeError(f"the world has no value of kind {kind}")


def lower(value: Value, raw: Any) -> None:
    """Writes a Python value into the C value `raw`, which then owns memory that wasmtime must free."""
    of = raw.of
    match value:
        case Enum():
            raw.kind = _ENUM
            _fill_text(of.enumeration, value)
        case str():
            raw.kind = _STRING
            _fill_text(of.string, value)
        case Some():
            raw.kind, of.option = _OPTION, _boxed(value.value)
        case None:
            raw.kind, of.option = _OPTION, None
        case dict():
            raw.kind = _RECORD
            _fill_record(of.record, value)
        case bytes():
            raw.kind = _LIST
            _fill_bytes(of.list, value)
        case WitResult():
            raw.kind, of.result.is_ok, of.result.val = _RESULT, value.ok, _boxed(value.value)
        case bool():
            raw.kind, of.boolean = _BOOL, value
        case U16():
            raw.kind, of.u16 = _U16, value
        case U64():
            raw.kind, of.u64 = _U64, value


def new_error(message: str) -> int:
    """Makes a wasmtime error, and returns its address, which is what a C callback returns."""
    return ctypes.addressof(ffi.wasmtime_error_new(message.encode()).contents)


def _text(vector: Any) -> str:
    return ctypes.string_at(vector.data, vector.size).decode()


def _fill_text(vector: Any, text: str) -> None:
    data = text.encode()
    ffi.wasm_byte_vec_new_uninitialized(vector, len(data))
    ctypes.memmove(vector.data, data, len(data))


def _fill_record(record: Any, fields: dict[str, Value]) -> None:
    ffi.wasmtime_component_valrecord_new_uninit(record, len(fields))
    for index, (name, value) in enumerate(fields.items()):
        entry = record.data[index]
        _fill_text(entry.name, name)
        lower(value, entry.val)


def _fill_bytes(vector: Any, data: bytes) -> None:
    ffi.wasmtime_component_vallist_new_uninit(vector, len(data))
    address = ctypes.cast(vector.data, ctypes.c_void_p).value or 0
    tagged = bytearray(_TAGGED_BYTE) * min(len(data), _CHUNK)
    source = (ctypes.c_char * len(tagged)).from_buffer(tagged)
    for start in range(0, len(data), _CHUNK):
        chunk = data[start : start + _CHUNK]
        size = len(chunk) * _STRIDE
        tagged[_PAYLOAD:size:_STRIDE] = chunk
        ctypes.memmove(address + start * _STRIDE, source, size)


def _boxed(value: Value) -> Any:
    raw = RawValue()
    lower(value, raw)
    return ffi.wasmtime_component_val_new(raw)
