"""Reads the suite's tables in data/."""

from pathlib import Path

from msgspec import Struct

from conformance.contract.model import Params, Tool
from conformance.core.documents import read_document

DATA = Path(__file__).with_name("data")


class _ToolsFile(Struct, forbid_unknown_fields=True):
    sampled: dict[str, tuple[str, ...]]
    github_fields: dict[str, Params]


_TOOLS = read_document(DATA / "tools.yaml", _ToolsFile)
SAMPLED = _TOOLS.sampled
GITHUB_FIELDS = _TOOLS.github_fields


def is_sampled(tool: Tool, purpose: str) -> bool:
    """Whether this tool is among the few that data/tools.yaml chooses for these checks."""
    return tool.name in SAMPLED[purpose]
