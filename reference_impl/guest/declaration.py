"""How a tool is declared. Its schema, manifest entry, prompt and MCP listing all follow from that."""

from collections.abc import Callable
from enum import Enum
from functools import cached_property
from typing import Any

from msgspec import Struct

from reference_impl.guest.messages import Http
from reference_impl.guest.shapes import Args, Field, Record

ID_PREFIX = "github."
PARAMETER_ALIASES = {"number": "pr_number", "pull_number": "pr_number"}


class Access(Enum):
    READ = "read"
    GUARDED_READ = "guarded read"
    """A read that needs approval."""
    WRITE = "write"
    """Only adds something."""
    DESTRUCTIVE = "destructive write"
    """Can change or remove what is there."""
    LOCAL = "local"
    """Makes no request."""


class Tool(Struct, frozen=True, dict=True):
    name: str
    access: Access
    description: str
    run: Callable[[Http, Args], str]
    fields: tuple[Field, ...]
    joint_rules: tuple[Callable[[Args], None], ...] = ()
    keywords: dict[str, Any] = {}
    """JSON Schema keywords about several fields at once. Model APIs refuse `anyOf` here, at the root."""
    redirect_hosts: tuple[str, ...] = ()
    """Patterns of the hosts besides the API that a redirect may lead to."""
    raw_output: bool = False
    """Whether the output is a JSON string that holds GitHub's reply as plain text, such as a log."""

    @cached_property
    def parameters(self) -> Record:
        return Record(self.keywords, fields=self.fields, joint_rules=self.joint_rules)

    @cached_property
    def field_names(self) -> frozenset[str]:
        return frozenset(field.name for field in self.fields)
