"""Tells the C library's allocator to keep freed memory, in a process that lives for one run."""

import ctypes
import platform
import resource

# The numbers of these settings are from glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8


def keep_freed_memory() -> None:
    """Spares each large reply the page faults of fresh memory, which cost more than the call itself.

    By default glibc returns every large block to the system. This does nothing with another C library, or
    under a limit on memory, which kept memory would count against.
    """
    limits = (resource.getrlimit(limit)[0] for limit in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    if platform.libc_ver()[0] == "glibc" and set(limits) == {resource.RLIM_INFINITY}:
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, -1)
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_ARENA_MAX, 1)  # The arena of a second thread would still map its large blocks.
