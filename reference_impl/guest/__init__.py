"""The reference guest: the tools' logic, with no I/O and no token (contract sections 1 to 6)."""

from reference_impl.guest.dispatch import Guest

guest = Guest()

__all__ = ["Guest", "guest"]
