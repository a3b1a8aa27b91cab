"""Replies as GitHub really sends them."""

from collections.abc import Iterator

from conformance.contract import Tool
from conformance.engine.checks import Check


def reply_checks(tool: Tool) -> Iterator[Check]:
    return iter(())
