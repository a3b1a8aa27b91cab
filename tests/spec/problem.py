from typing import Any, NamedTuple

from conformance.core.jsonvalue import show


class Problem(NamedTuple):
    """One place where a reply departs from GitHub's description."""

    where: str
    """Such as `status` or `body.comments[0].line`."""
    keyword: str
    """A JSON Schema keyword, or a word such as `undescribed`."""
    value: Any = None

    def __repr__(self):
        return f"{self.where}: {self.keyword} ({show(self.value)})"
