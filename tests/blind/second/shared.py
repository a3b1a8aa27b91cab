"""What the modules of the second set share."""

from ..base import PULL, R, dig

RUN = {**R, "run_id": 5}
JOB = {**R, "job_id": 5}
NEW_PULL = {**R, "title": "Fix", "head": "fix", "base": "main"}
REVIEW = {**PULL, "body": "Some notes", "event": "COMMENT"}
NOTE = {"path": "a.py", "body": "Typo", "line": 4, "side": "RIGHT"}
WRITE = {**R, "path": "notes.txt", "message": "Update notes", "content": "a\nb\n"}
EARLY, LATE = "2026-01-02T03:04:05Z", "2026-03-04T05:06:07Z"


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
