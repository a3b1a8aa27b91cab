"""The limits on an instance, and a wasmtime engine that makes fresh instances cheaply."""

from wasmtime import Config, Engine

from conformance.targets.wasm.values import ffi

SANDBOX_MEMORY = 10 * 1024 * 1024
SANDBOX_FUEL = 500_000_000
MAX_MEMORY = 1024 * 1024 * 1024
MAX_MEMORIES = 10
MAX_TABLES = 10
MAX_TABLE_ELEMENTS = 1_000_000
MAX_INSTANCES = 32
"""Alive at once: the running one, and those that ran out of time while asleep."""

_POOL = {
    "total_memories": MAX_INSTANCES * MAX_MEMORIES,
    "max_memories_per_module": MAX_MEMORIES,
    "max_memory_size": MAX_MEMORY,
    "total_tables": MAX_INSTANCES * MAX_TABLES,
    "max_tables_per_module": MAX_TABLES,
    "table_elements": MAX_TABLE_ELEMENTS,
    "total_core_instances": MAX_INSTANCES * 1000,
    "max_core_instance_size": 64 * 1024 * 1024,
    "max_component_instance_size": 64 * 1024 * 1024,
    # So much is wiped in place between calls, which is cheaper than faulting it in again.
    "linear_memory_keep_resident": 2 * 1024 * 1024,
    "table_keep_resident": 64 * 1024,
}


def new_engine(fuel: bool) -> Engine:
    """A pool spares each call the mapping of its memory. It takes over a terabyte of address space."""
    engine = Engine(_pooled(_config(fuel)))
    if engine.ptr():
        return engine
    engine._consume()  # No room for the pool, and deleting a null engine would crash.
    return Engine(_config(fuel))


def _config(fuel: bool) -> Config:
    config = Config()
    config.epoch_interruption = True
    config.consume_fuel = fuel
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
