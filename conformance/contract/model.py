"""What a contract holds. The entries are also the words of a contract file."""

import hashlib
import re
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from conformance.contract.compaction import Compaction, Envelope, KeptPath
from conformance.contract.fixtures import Fixture, fixture, fixture_names, json_reply
from conformance.core.cases import Api
from conformance.core.jsonvalue import Json
from conformance.core.messages import Reply

MAX_TEXT = 65_536
_BRIEF_BYTES = 600

Params = dict[str, Json]
Name = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")]
HeaderName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9-]+$")]
Headers = dict[HeaderName, Annotated[str, Meta(pattern=r"^[ -~]+$")]]
FieldType = Literal["string", "integer", "boolean", "enum", "names", "object", "comments", "headers", "any"]
Rule = Literal[
    "text", "segment", "path", "ref", "source_ref", "new_branch", "workflow", "label", "milestone_filter",
    "thread_id", "search", "page", "limit", "milestone", "inputs",
]  # fmt: skip
Behaviour = Literal["issue_scan", "branch_from_ref", "issue_search", "webhook"]


class Field(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    type: FieldType = "string"
    required: bool = False
    schema_requires: bool = False
    """The schema demands it, though a guest does not."""
    min: Annotated[int, Meta(ge=0)] = 1
    max: Annotated[int, Meta(ge=1)] | None = None
    """For a string, none means MAX_TEXT."""
    form: Literal["name", "milestone", "sha", "date-time", "unbounded"] | None = None
    """What the schema says of a string besides its length."""
    bits: Literal[32, 64] = 32
    values: tuple[str, ...] = ()
    fields: dict[Name, "Field"] = {}
    rule: Rule = "text"
    also_text: bool = False
    code: Annotated[str, Meta(min_length=1)] = "invalid_parameters"
    """The code of a bad segment or enum value."""
    aliases: tuple[Name, ...] = ()
    empty_counts: bool = True
    """Whether an empty value is enough for the tool's `needs_one_of`."""
    default: Json = None
    sends_null: bool = False
    sent_as: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.-]+$")] | None = None
    encoding: Literal["base64", "slashes"] | None = None
    example: Json = None

    @property
    def sample(self) -> Json:
        """A valid value that is not the default."""
        if self.type == "enum":
            return self.values[-1]
        return True if self.type == "boolean" else self.example

    @property
    def keeps_slashes(self) -> bool:
        return self.rule == "path" or self.encoding == "slashes"


class ToolEntry(Struct, frozen=True, forbid_unknown_fields=True):
    access: Literal["read", "write", "local"]
    alias_of: Name | None = None
    always_asks: bool = False
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    paths: tuple[str, ...] = ()
    """The first whose every placeholder has a value is the one to use."""
    headers: Headers = {}
    """They lie over the contract's."""
    sends_body: bool = True
    graphql: str | None = None
    groups: tuple[Name, ...] = ()
    fields: dict[Name, Field] = {}
    needs_one_of: tuple[Name, ...] = ()
    behaviour: Behaviour | None = None
    """A conversation that cannot be written as data."""
    reply: Literal["object", "list", "text"] | None = None
    keeps: tuple[KeptPath, ...] = ()
    drops: tuple[KeptPath, ...] = ()
    envelope: Envelope | None = None
    downloads_from: tuple[Annotated[str, Meta(pattern=r"^(\*\.)?([a-z0-9-]+\.)+[a-z]{2,}$")], ...] = ()
    """The hosts outside the API to which a redirect may lead."""
    fixture: Fixture | str | None = None


class Tool(ToolEntry, frozen=True, kw_only=True, eq=False, dict=True):
    """With its groups' fields in place. Like every part of a contract, it is never changed."""

    name: str
    api: Api

    @property
    def canonical(self) -> str:
        return self.alias_of or self.name

    @property
    def asks(self) -> bool:
        return self.access == "write" or self.always_asks

    @property
    def is_issue_search(self) -> bool:
        return self.behaviour == "issue_search"

    def may_download_from(self, host: str) -> bool:
        patterns = (re.escape(each).replace(r"\*", "[a-z0-9-]+") for each in self.downloads_from)
        return any(re.fullmatch(pattern, host) for pattern in patterns)

    @cached_property
    def aliases(self) -> dict[str, str]:
        return {alias: name for name, field in self.fields.items() for alias in field.aliases}

    @cached_property
    def smallest(self) -> Params:
        """The params of the smallest valid call."""
        wanted = self.needs_one_of[:1]
        return {name: field.sample for name, field in self.fields.items() if field.required or name in wanted}

    @cached_property
    def fullest(self) -> Params:
        """Valid params with every field, but for those that exclude one another."""
        excluded = ("owner", "repo") if self.is_issue_search else ()
        return {name: field.sample for name, field in self.fields.items() if name not in excluded}

    @cached_property
    def compaction(self) -> Compaction | None:
        return Compaction.of(self.keeps, self.envelope, self._replies_with_a_list) if self.keeps else None

    @cached_property
    def usual_reply(self) -> Reply:
        """To the tool's last request."""
        if given := self._given_reply:
            return given
        if self.reply == "text":
            return Reply(200, b"A line of text.\n", {"content-type": "text/plain; charset=utf-8"})
        item = {"id": 7, "name": "an example"}
        if self.compaction:
            return json_reply(self.compaction.page(item | self.compaction.item.example()))
        return json_reply({"data": {}} if self.graphql else [item] if self._replies_with_a_list else item)

    @cached_property
    def brief_replies(self) -> tuple[Reply, ...]:
        """The least that lets a call succeed. Most cases are about params, and a full reply costs more."""
        reply = self.usual_reply
        if len(reply.body) >= _BRIEF_BYTES and not self.graphql and self.reply != "text":
            body = [] if self._replies_with_a_list else {"id": "brief"}
            body = self.compaction.page() if self.compaction else body
            reply = json_reply(body, reply.status, malformed=body != [])
        if self.behaviour == "issue_scan":
            reply = json_reply([])
        return (fixture("get_ref"), reply) if self.behaviour == "branch_from_ref" else (reply,)

    @property
    def _given_reply(self) -> Reply | None:
        if isinstance(self.fixture, Fixture):
            return self.fixture.as_reply()
        return fixture(self.canonical) if self.canonical in fixture_names() else None

    @property
    def _replies_with_a_list(self) -> bool:
        if self.reply is None and (given := self._given_reply):
            return given.body.startswith(b"[")
        pages = any(field.rule in ("page", "limit") for field in self.fields.values())
        return self.reply == "list" if self.reply else pages


class Contract(Struct, frozen=True, eq=False, dict=True):
    name: str
    api: Api
    tools: dict[str, Tool]
    files: tuple[str, ...] = ()
    """The user's files that lie over the built-in one."""
    below: tuple["Contract", ...] = ()
    """What it was before each of those files."""

    @cached_property
    def removed(self) -> tuple[str, ...]:
        """The tools that those files take away."""
        return tuple(
            dict.fromkeys(name for each in self.below for name in each.tools if name not in self.tools)
        )

    def document(self) -> dict[str, Json]:
        """In the words of a contract file, with groups and aliases worked out."""
        tools = {name: msgspec.to_builtins(tool) for name, tool in self.tools.items()}
        unstated = ("name", "api", "groups", "drops")
        for name, entry in tools.items():
            tools[name] = {
                key: value
                for key, value in entry.items()
                if key not in unstated and value not in (None, (), {})
            }
        api = msgspec.structs.asdict(self.api)
        del api["code_prefix"], api["unknown_tool_code"]
        return {"version": 1, "name": self.name, "api_root": api.pop("root"), **api, "tools": tools}

    @cached_property
    def digest(self) -> str:
        """Over what it demands, however the files spell that."""
        demands = self.document() | {"name": None}
        return f"sha256:{hashlib.sha256(msgspec.json.encode(demands, order='sorted')).hexdigest()}"

    def having(self, is_wanted: Callable[[Tool], object]) -> list[Tool]:
        return [tool for tool in self.tools.values() if is_wanted(tool)]
