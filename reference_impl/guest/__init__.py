"""The reference guest, which holds the tools' logic (contract sections 1 to 6).

A guest does no I/O and never sees the token. It passes each request to a function that its host supplies.
"""

from reference_impl.guest.dispatch import Guest

guest = Guest()

__all__ = ["Guest", "guest"]
