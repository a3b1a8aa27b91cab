"""Notices labels and assignees that GitHub dropped from a write that it reported as a success."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from reference_impl.guest.declaration import Tool

_SET_BY = {
    "create_issue": ("labels", "assignees"),
    "update_issue": ("labels", "assignees"),
    "add_issue_labels": ("labels",),
    "add_issue_assignees": ("assignees",),
}
_NAME_KEYS = {"labels": "name", "assignees": "login"}
_CAUSES = {
    "labels": "the token's account may not set labels in this repository",
    "assignees": "the token's account may not assign people here, or when a person cannot be assigned",
}
_LABELS_ON_A_PAGE = 30


def omissions(tool: Tool, params: Mapping[str, Any], output: str) -> Iterator[str]:
    """Gives a warning for each list in the reply that lacks something that the call asked for."""
    for field in _SET_BY.get(tool.name, ()):
        if not params.get(field):
            continue
        reply = json.loads(output)
        if tool.name == "add_issue_labels" and isinstance(reply, list) and len(reply) >= _LABELS_ON_A_PAGE:
            continue  # The reply may be only the first page of the labels.
        present = _names(reply.get(field) if isinstance(reply, dict) else reply, _NAME_KEYS[field])
        missing = [name for name in dict.fromkeys(params[field]) if _folded(name) not in present]
        if missing:
            names = ", ".join(json.dumps(name, ensure_ascii=False) for name in missing)
            yield (
                f"The call succeeded, but GitHub's reply lacks these {field}: {names}. "
                f"GitHub drops them without an error when {_CAUSES[field]}."
            )


def _names(items: object, key: str) -> set[str]:
    """GitHub's description allows a label to be an object or a plain name."""
    listed = items if isinstance(items, list) else []
    names = (item.get(key) if isinstance(item, dict) else item for item in listed)
    return {_folded(name) for name in names if isinstance(name, str)}


def _folded(name: str) -> str:
    """Normalizes a name, because GitHub may answer with it in another letter case."""
    return name.strip().casefold()
