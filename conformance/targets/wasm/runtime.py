"""Compiles a component, and makes each call on a fresh instance. Calls block; `guest.py` times them."""

import ctypes
import itertools
import threading
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakValueDictionary

from wasmtime import Engine, Store, WasiConfig, WasmtimeError
from wasmtime.component import Component, Linker

from conformance.core.errors import CannotRun
from conformance.targets.wasm import machine
from conformance.targets.wasm.abi import HOST, TOOL
from conformance.targets.wasm.binary import UnusableComponent
from conformance.targets.wasm.engine import MAX_INSTANCES, new_engine
from conformance.targets.wasm.limits import GENEROUS, SANDBOX
from conformance.targets.wasm.memories import memory_budget
from conformance.targets.wasm.target import HANDLES
from conformance.targets.wasm.values import U64, RawValue, Value, WitResult, ffi, lift, lower, new_error
from conformance.targets.wasm.world import abi_of

_COMPILER_MEMORY_PER_BYTE = 50


class HostCallbacks(Protocol):
    """The functions that a component can call in the harness during one call."""

    abandoned: bool

    def http_request(self, arguments: list[Any]) -> Value: ...

    def log(self, data: bytes) -> None: ...


class CompiledComponent:
    def __init__(self, path: Path, binary: bytes, sandbox: bool, handles: Collection[str] = HANDLES) -> None:
        self.sandbox = sandbox
        self._handles = handles
        self.limits = SANDBOX if sandbox else GENEROUS
        machine.require_files_and_threads()
        if machine.memory_is_rationed():
            machine.require_memory(len(binary) * _COMPILER_MEMORY_PER_BYTE)
        self._engine = new_engine(sandbox)
        self._callers: set[HostCallbacks] = set()
        try:
            self._component = Component(self._engine, binary)
        except WasmtimeError as error:
            detail = innermost_cause(error) + (" (with IronClaw's features)" if sandbox else "")
            raise UnusableComponent(path, "not a valid component", detail) from None
        self.abi = abi_of(path, self._component, self._engine)
        self._linker = _linker(self._engine, f"{HOST}@{self.abi.version}")
        tool = self._component.get_export_index(f"{TOOL}@{self.abi.version}")
        self._exports: dict[str, Any] = {
            name: self._component.get_export_index(name, tool) for name in self.abi.tool_functions
        }

    def call(self, caller: HostCallbacks, function: str, arguments: list[Value]) -> Any:
        """Calls an export on a fresh instance.

        Raises WasmtimeError on a trap, and whatever `caller` raises.
        """
        if len(self._callers) >= MAX_INSTANCES:
            raise CannotRun(f"{MAX_INSTANCES} calls timed out and are still blocked, so no more can start")
        _running.caller, _running.error, _running.handles = caller, None, self._handles
        self._callers.add(caller)
        try:
            with memory_budget(self.limits.memory), self._store(caller) as store:
                # Only now is `interrupt` sure to reach this store.
                if caller.abandoned:
                    return None
                instance = self._linker.instantiate(store, self._component)
                return _invoke(store, instance.get_func(store, self._exports[function]), arguments)
        finally:
            self._callers.remove(caller)

    def interrupt(self) -> None:
        """Makes every running instance trap. Any thread may call it."""
        self._engine.increment_epoch()

    def _store(self, caller: HostCallbacks) -> Store:
        store = Store(self._engine)
        store.set_epoch_deadline(1)
        store.set_limits(
            memory_size=self.limits.memory,
            table_elements=self.limits.table_elements,
            instances=self.limits.core_instances,
            tables=self.limits.tables,
            memories=self.limits.memories,
        )
        if self.limits.fuel:
            store.set_fuel(self.limits.fuel)
        wasi = WasiConfig()  # This grants no folder, address, variable or input.
        number = next(_numbers)
        _writers[number] = caller
        ffi.wasi_config_set_stdout_custom(wasi.ptr(), _on_output, number, _NO_FINALIZER)
        ffi.wasi_config_set_stderr_custom(wasi.ptr(), _on_output, number, _NO_FINALIZER)
        store.set_wasi(wasi)
        return store


def innermost_cause(error: WasmtimeError) -> str:
    """Returns wasmtime's innermost cause on one line. Raises CannotRun if the machine is at fault."""
    last = str(error).rpartition("Caused by:")[2].strip().split("\n    ")[-1]
    number, _, rest = last.strip().partition(": ")
    cause = " ".join((rest if number.isdigit() else last).split())
    if not cause.startswith("wasm trap:"):
        machine.rule_out_as_cause(cause)
    return cause


def _invoke(store: Store, function: Any, arguments: list[Value]) -> Any:
    raw_arguments, result = (RawValue * len(arguments))(), RawValue()
    try:
        for value, raw in zip(arguments, raw_arguments, strict=True):
            lower(value, raw)
        error = ffi.wasmtime_component_func_call(
            function._func, store._context(), raw_arguments, len(arguments), result, 1
        )
        if error:
            trap = WasmtimeError._from_ptr(error)
            raise _running.error or trap
        return lift(result)
    finally:
        for raw in (*raw_arguments, result):
            ffi.wasmtime_component_val_delete(raw)


# A host function runs on the thread that made the call, and finds its caller here.
_running = threading.local()

_NO_FINALIZER = ctypes.cast(0, ctypes.CFUNCTYPE(None, ctypes.c_void_p))

_HOST_FUNCTIONS: dict[str, Callable[[HostCallbacks, list[Any]], Any]] = {
    "http-request": lambda caller, arguments: caller.http_request(arguments),
    "log": lambda caller, arguments: caller.log("{}: {}\n".format(*arguments).encode()),
    "now-millis": lambda caller, arguments: U64(time.time_ns() // 1_000_000),
    "workspace-read": lambda caller, arguments: None,
    "tool-invoke": lambda caller, arguments: WitResult(False, "no other tool can be invoked"),
    # The secret exists, as it does in IronClaw, where a tool runs only once its token is set.
    "secret-exists": lambda caller, arguments: arguments[0] in _running.handles,
}


def _callback(function: Callable[[HostCallbacks, list[Any]], Any]) -> Any:
    def run(data: Any, store: Any, type: Any, arguments: Any, count: int, results: Any, wanted: int) -> int:
        try:
            value = function(_running.caller, [lift(raw) for raw in arguments[:count]])
            if wanted:
                lower(value, results[0])
        except BaseException as error:  # ctypes would print the error, and carry on with no result.
            _running.error = error
            return new_error("the host ended the call")
        return 0

    return ffi.wasmtime_component_func_callback_t(run)


_CALLBACKS = {name.encode(): _callback(function) for name, function in _HOST_FUNCTIONS.items()}


# WASI's output arrives on wasmtime's own threads, perhaps after the call, so a number names its caller.
_numbers = itertools.count(1)
_writers: WeakValueDictionary[int, HostCallbacks] = WeakValueDictionary()


def _log_output(number: int, buffer: Any, size: int) -> int:
    if caller := _writers.get(number):
        caller.log(ctypes.string_at(buffer, size))
    return size


_on_output = ctypes.CFUNCTYPE(
    ctypes.c_ssize_t, ctypes.c_void_p, ctypes.POINTER(ctypes.c_ubyte), ctypes.c_size_t
)(_log_output)


def _linker(engine: Engine, interface: str) -> Linker:
    linker = Linker(engine)
    linker.add_wasip2()
    with linker.root() as root, root.add_instance(interface) as host:
        for name, callback in _CALLBACKS.items():
            error = ffi.wasmtime_component_linker_instance_add_func(
                host.ptr(), name, len(name), callback, None, _NO_FINALIZER
            )
            if error:
                raise WasmtimeError._from_ptr(error)
    return linker
