"""The 49 tools, read from tools.yaml."""

from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from conformance.documents import read_document
from conformance.jsonvalue import Json

MAX_TEXT = 65_536
PR_NUMBER_ALIASES = ("number", "pull_number")

FieldType = Literal["string", "integer", "boolean", "enum", "names", "object", "comments", "headers", "any"]
Rule = Literal[
    "text", "segment", "path", "ref", "source_ref", "new_branch", "workflow", "label", "milestone_filter",
    "thread_id", "search", "page", "limit", "milestone", "inputs",
]  # fmt: skip


class Field(Struct, frozen=True, forbid_unknown_fields=True):
    type: FieldType = "string"
    required: bool = False
    schema_requires: bool = False
    """The schema demands it, though a guest does not."""
    min: int = 1
    max: int | None = None
    """For a string, none means MAX_TEXT."""
    form: Literal["name", "milestone", "sha", "date-time", "unbounded"] | None = None
    """What the schema says of a string besides its length."""
    bits: Literal[32, 64] = 32
    values: tuple[str, ...] = ()
    fields: dict[str, "Field"] = {}
    rule: Rule = "text"
    also_text: bool = False
    code: str = "invalid_parameters"
    """The code of a bad segment or enum value."""
    default: Json = None
    sends_null: bool = False
    sent_as: str | None = None
    example: Json = None

    @property
    def sample(self) -> Json:
        """A valid value that is not the default."""
        if self.type == "enum":
            return self.values[-1]
        return True if self.type == "boolean" else self.example


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    access: Literal["read", "write", "local"]
    name: str = ""
    alias_of: str | None = None
    always_asks: bool = False
    method: str = ""
    paths: tuple[str, ...] = ()
    """The first whose every placeholder has a value is the one to use."""
    sends_body: bool = True
    graphql: str | None = None
    groups: tuple[str, ...] = ()
    fields: dict[str, Field] = {}
    needs_one_of: tuple[str, ...] = ()

    @property
    def canonical(self) -> str:
        return self.alias_of or self.name

    @property
    def asks(self) -> bool:
        return self.access == "write" or self.always_asks

    @property
    def is_issue_search(self) -> bool:
        return self.canonical == "search_issues_pull_requests"

    @property
    def smallest(self) -> dict[str, Json]:
        """The params of the smallest valid call."""
        wanted = self.needs_one_of[:1]
        return {name: field.sample for name, field in self.fields.items() if field.required or name in wanted}

    @property
    def fullest(self) -> dict[str, Json]:
        """Valid params with every field, but for those that exclude one another."""
        excluded = ("owner", "repo") if self.is_issue_search else ()
        return {name: field.sample for name, field in self.fields.items() if name not in excluded}


class _Catalogue(Struct, forbid_unknown_fields=True):
    groups: dict[str, dict[str, Field]]
    tools: dict[str, Tool]

    def complete(self, name: str) -> Tool:
        tool = self.tools[name]
        fields = {key: field for group in tool.groups for key, field in self.groups[group].items()}
        return replace(tool, name=name, fields=fields | tool.fields)


_catalogue = read_document(Path(__file__).with_name("tools.yaml"), _Catalogue)
TOOLS: dict[str, Tool] = {name: _catalogue.complete(name) for name in _catalogue.tools}
