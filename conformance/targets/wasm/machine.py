"""Tells a lack of resources on this machine from a component's fault.

wasmtime aborts the process when it cannot allocate or start a thread, so the resources are tested first.
"""

import mmap
import os
import re
import resource
import threading
from contextlib import ExitStack

from conformance.core.errors import CannotRun
from conformance.targets.wasm.limits import MIB

_SPARE_FILES = 16
_SPARE_THREADS = 3
_SPARE_MEMORY = 128 * MIB

_REFUSAL = re.compile(r"\(os error \d+\)$|^out of memory")


def shortage(detail: object) -> CannotRun:
    return CannotRun(
        f"this machine cannot run the component, which is not at fault: {detail} (see `ulimit -a`)"
    )


def rule_out_as_cause(cause: str) -> None:
    """Raises CannotRun if the machine may have caused an error. wasmtime does not always say so."""
    if _REFUSAL.search(cause):
        raise shortage(cause)
    require_files_and_threads()
    require_memory(0)


def memory_is_rationed() -> bool:
    limits = resource.RLIMIT_AS, resource.RLIMIT_DATA
    return any(resource.getrlimit(limit)[0] != resource.RLIM_INFINITY for limit in limits)


def reserve(size: int) -> mmap.mmap:
    try:
        return mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    except (OSError, MemoryError):
        raise shortage(f"no room for {size // MIB:,} MiB more of memory") from None


def require_memory(size: int) -> None:
    reserve(size + _SPARE_MEMORY).close()


def start(thread: threading.Thread) -> None:
    try:
        thread.start()
    except RuntimeError as error:
        raise shortage(error) from None


def require_files_and_threads() -> None:
    """Raises unless the files and threads that wasmtime needs are available.

    Its compiler and its WASI each start a thread for every core.
    """
    if memory_is_rationed():
        # This is the only way to make WASI start fewer threads.
        os.environ.setdefault("TOKIO_WORKER_THREADS", "1")
    done = threading.Event()
    with ExitStack() as held:
        try:
            for _ in range(_SPARE_FILES):
                held.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        except OSError as error:
            raise shortage(error.strerror) from None
        for _ in range(2 * compiler_threads() + _SPARE_THREADS):
            thread = threading.Thread(target=done.wait)
            start(thread)
            held.callback(thread.join)
            held.callback(done.set)


def compiler_threads() -> int:
    if memory_is_rationed():  # Each thread would take a heap of its own.
        return 0
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
