"""Linear memories that the harness maps itself.

wasmtime's C interface limits each memory alone, and IronClaw limits their sum. It also does not say
whether a memory failed to grow for the limit's sake or for the machine's.
"""

import ctypes
import itertools
import mmap
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wasmtime import Config

from conformance.core.errors import CannotRun
from conformance.targets.wasm import machine
from conformance.targets.wasm.limits import MIB
from conformance.targets.wasm.values import ffi, new_error

_FIRST_CAPACITY = 16 * MIB


class _Budget:
    def __init__(self, limit: int) -> None:
        self.left = limit
        self.shortage: CannotRun | None = None


class _Memory:
    def __init__(self, budget: _Budget) -> None:
        self._budget = budget
        self._mapping: mmap.mmap | None = None
        self.address = self.size = self.capacity = 0

    def grow_to(self, size: int) -> int:
        """Grows the memory. Returns 0 or the address of a wasmtime error, as a C callback must."""
        if size - self.size > self._budget.left:
            return new_error(f"a memory of {size:,} bytes exceeds the limit")
        try:
            if self._mapping is None or size > self.capacity:
                self._move(max(size + size // 2, _FIRST_CAPACITY))
        except CannotRun as shortage:
            self._budget.shortage = shortage
            return new_error(str(shortage))
        self._budget.left -= size - self.size
        self.size = size
        return 0

    def _move(self, capacity: int) -> None:
        mapping = machine.reserve(capacity)
        address = ctypes.addressof(ctypes.c_char.from_buffer(mapping))
        ctypes.memmove(address, self.address, self.size)
        self._mapping, self.address, self.capacity = mapping, address, capacity


# A memory is made on the thread of its call. wasmtime's callbacks then identify it by a number.
_running = threading.local()
_numbers = itertools.count(1)
_memories: dict[int, _Memory] = {}


@contextmanager
def memory_budget(limit: int) -> Iterator[None]:
    """Limits the memory of one call. If the machine refuses memory, that error replaces the call's result."""
    budget = _running.budget = _Budget(limit)
    try:
        yield
    finally:
        if budget.shortage:
            raise budget.shortage


def use_own_memories(config: Config) -> None:
    # Our memories have no guard pages, so the compiled code must check every address itself.
    ffi.wasmtime_config_signals_based_traps_set(config.ptr(), False)
    ffi.wasmtime_config_memory_reservation_set(config.ptr(), 0)
    ffi.wasmtime_config_memory_guard_size_set(config.ptr(), 0)
    ffi.wasmtime_config_memory_init_cow_set(config.ptr(), False)
    ffi.wasmtime_config_host_memory_creator_set(config.ptr(), ffi.wasmtime_memory_creator_t(new_memory=_NEW))


def _new(env: Any, request: Any, made: Any) -> int:
    memory = _Memory(_running.budget)
    if error := memory.grow_to(request[0].minimum):
        return error
    number = next(_numbers)
    _memories[number] = memory
    made[0] = ffi.wasmtime_linear_memory_t(number, _GET, _GROW, _FREE)
    return 0


def _get(number: int, size: Any, capacity: Any) -> int:
    memory = _memories[number]
    size[0], capacity[0] = memory.size, memory.capacity
    return memory.address


_NEW = ffi.wasmtime_new_memory_callback_t(_new)
_GET = ffi.wasmtime_memory_get_callback_t(_get)
_GROW = ffi.wasmtime_memory_grow_callback_t(lambda number, size: _memories[number].grow_to(size))
_FREE = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_memories.__delitem__)
