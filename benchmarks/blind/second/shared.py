"""What the modules of the second set share."""

from ..base import dig


def drop(items, unwanted):
    """Removes the unwanted objects from a list, and leaves any other value alone."""
    if isinstance(items, list):
        items[:] = [item for item in items if not (isinstance(item, dict) and unwanted(item))]


def integer(value, *keys):
    """The integer at these keys, or 0."""
    found = dig(value, *keys)
    return found if type(found) is int else 0


def repo_key(p):
    return f"{p['owner']}/{p['repo']}".lower()
