"""A wasmtime engine that makes fresh instances cheaply."""

from wasmtime import Config, Engine

from conformance.targets.wasm import machine
from conformance.targets.wasm.limits import GENEROUS
from conformance.targets.wasm.memories import use_own_memories
from conformance.targets.wasm.values import ffi

MAX_INSTANCES = 32
"""The most instances alive at once: the running one, and those that timed out while asleep in WASI."""

_POOL = {
    "total_memories": MAX_INSTANCES * GENEROUS.memories,
    "max_memories_per_module": GENEROUS.memories,
    "max_memory_size": GENEROUS.memory,
    "total_tables": MAX_INSTANCES * GENEROUS.tables,
    "max_tables_per_module": GENEROUS.tables,
    "table_elements": GENEROUS.table_elements,
    "total_core_instances": MAX_INSTANCES * GENEROUS.core_instances,
    "max_core_instance_size": 64 * 1024 * 1024,
    "max_component_instance_size": 64 * 1024 * 1024,
    # This much memory is wiped in place between calls, which is cheaper than mapping it again.
    "linear_memory_keep_resident": 2 * 1024 * 1024,
    "table_keep_resident": 64 * 1024,
}


def new_engine(sandbox: bool) -> Engine:
    """Makes an engine. If possible it pools memories, which is faster but reserves over 1 TB of addresses."""
    if not sandbox and not machine.memory_is_rationed():
        engine = Engine(_pooled(_config(sandbox)))
        if engine.ptr():
            return engine
        engine._consume()  # No room for the pool, and deleting a null engine would crash.
    config = _config(sandbox)
    use_own_memories(config)
    return Engine(config)


def _config(sandbox: bool) -> Config:
    config = Config()
    config.epoch_interruption = True
    config.consume_fuel = sandbox
    config.parallel_compilation = machine.compiler_threads() > 0
    if sandbox:
        ffi.wasmtime_config_wasm_threads_set(config.ptr(), False)  # IronClaw turns threads off.
        # IronClaw's wasmtime 47 has this off.
        ffi.wasmtime_config_wasm_wide_arithmetic_set(config.ptr(), False)
    # The world is synchronous, and async support costs on every call.
    ffi.wasmtime_config_wasm_component_model_async_set(config.ptr(), False)
    ffi.wasmtime_config_concurrency_support_set(config.ptr(), False)
    return config


def _pooled(config: Config) -> Config:
    pool = ffi.wasmtime_pooling_allocation_config_new()
    for setting, value in _POOL.items():
        getattr(ffi, f"wasmtime_pooling_allocation_config_{setting}_set")(pool, value)
    ffi.wasmtime_pooling_allocation_strategy_set(config.ptr(), pool)
    ffi.wasmtime_pooling_allocation_config_delete(pool)
    return config
