"""The parts of a contract. The attributes of `Field` and `ToolEntry` are also keys of a contract file.

A tool's *smallest* call has only the required params, and its *maximal* call has them all. Its *usual* reply
is the successful one that it gets unless a check gives it another.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from conformance.contract import rules
from conformance.contract.behaviour import Behaviour
from conformance.contract.compaction import Compaction, Envelope, KeptPath
from conformance.contract.described import typical_reply
from conformance.contract.failures import FailureRule, Headers
from conformance.contract.fixtures import as_reply, fixture_names, json_reply
from conformance.contract.requests import ENCODINGS, EncodingName, RequestTemplate, with_nested
from conformance.contract.steps import Name, Reason, ReplyPoint, RequestEntry, Step, StepEntry
from conformance.core.cases import Api, ExpectedRequest
from conformance.core.documents import Text
from conformance.core.jsonvalue import Json
from conformance.core.messages import Reply

MAX_TEXT = rules.MAX_TEXT
REQUEST_KEYS = RequestEntry.__struct_fields__
_BRIEF_BYTES = 600

Params = dict[str, Json]
FieldType = Literal[
    "string", "integer", "number", "boolean", "enum",
    "names", "object", "objects", "comments", "headers", "any"
]  # fmt: skip
if TYPE_CHECKING:
    RuleName = str
else:
    RuleName = Literal[tuple(rules.RULES)]


class Field(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One param of a tool, or one key inside a param. docs/change-the-contract.md explains each attribute."""

    type: FieldType = "string"
    required: bool = False
    schema_requires: bool = False
    """The input schema lists the field as required, although a guest need not reject a call without it."""
    min: int = 1
    max: Annotated[int, Meta(ge=1)] | None = None
    """A string with no `max` may have up to MAX_TEXT characters."""
    form: Literal["name", "milestone", "sha", "date-time", "unbounded"] | None = None
    """The name of a pattern or format that the input schema demands of a string."""
    pattern: Text | None = None
    """The schema states this regular expression, and a guest rejects a string that does not match it."""
    bits: Literal[32, 64] = 32
    values: tuple[str, ...] = ()
    fields: dict[Name, "Field"] = {}
    fixed: dict[str, Json] = {}
    """These keys are sent in the object, or in each object of the list, beside its fields."""
    rule: RuleName = "text"
    also_text: bool = False
    """Besides applying `rule`, the guest rejects a string of over MAX_TEXT bytes."""
    code: Text = "invalid_parameters"
    """The code for a bad segment, a value outside the enum, or one that does not match the pattern."""
    aliases: tuple[Name, ...] = ()
    empty_counts: bool = True
    """Whether an empty value is enough for the tool's `needs_one_of`."""
    default: Json = None
    sends_null: bool = False
    sent_as: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.-]+$")] | None = None
    encoding: EncodingName | None = None
    example: Json = None

    @property
    def sample(self) -> Json:
        """A valid value that is not the default."""
        if self.type == "enum":
            return self.values[-1]
        return True if self.type == "boolean" else self.example

    @property
    def keeps_slashes(self) -> bool:
        return self.rule == "path" or (self.encoding is not None and ENCODINGS[self.encoding].keeps_slashes)

    @property
    def takes_any_text(self) -> bool:
        """Whether any word of ordinary length is a valid value."""
        is_free = self.type == "string" and self.rule == "text" and not (self.form or self.pattern)
        return is_free and self.min <= 1 and (self.max or MAX_TEXT) >= rules.MAX_NAME

    @property
    def integers(self) -> range:
        """The integers that a guest can read. They are unsigned unless `min` is negative."""
        start = -(2 ** (self.bits - 1)) if self.min < 0 else 0
        return range(start, start + 2**self.bits)

    def as_sent(self, value: Json) -> Json:
        """A valid value as a request holds it: encoded, and with its inner fields under GitHub's names."""
        if value is None or not (self.fields or self.encoding):
            return value
        if self.encoding:
            return ENCODINGS[self.encoding].encode(value)
        if isinstance(value, list):
            return [self.as_sent(item) for item in value]
        sent = self.fixed
        for key, inner in self.fields.items():
            if key in value or inner.default is not None:
                sent = with_nested(sent, inner.sent_as or key, inner.as_sent(value.get(key, inner.default)))
        return sent


class ToolEntry(RequestEntry, frozen=True, kw_only=True, omit_defaults=False):
    """A tool as a contract file states it. The keys of a request describe its last one, or its only one."""

    access: Literal["read", "write", "local"]
    alias_of: Name | None = None
    always_asks: bool = False
    stated_steps: tuple[StepEntry, ...] = msgspec.field(default=(), name="steps")
    headers: Headers = {}
    """Headers that replace the contract's headers of the same names."""
    groups: tuple[Name, ...] = ()
    fields: dict[Name, Field] = {}
    needs_one_of: tuple[Name, ...] = ()
    behaviour: Literal["issue_scan", "branch_from_ref", "issue_search", "webhook"] | None = None
    """The name of the code for what data cannot state. The loader turns `branch_from_ref` into steps."""
    failures: tuple[FailureRule, ...] = ()
    reply: Literal["object", "list", "text"] | None = None
    keeps: tuple[KeptPath, ...] = ()
    drops: tuple[KeptPath, ...] = ()
    envelope: Envelope | None = None
    downloads_from: tuple[Annotated[str, Meta(pattern=r"^(\*\.)?([a-z0-9-]+\.)+[a-z]{2,}$")], ...] = ()
    """The hosts outside the API to which a redirect may lead."""
    external: Reason | None = None
    """The owner of the tool's endpoints, if it is not GitHub."""
    differences: dict[str, Reason] = {}
    """Each place where the tool is meant to differ from GitHub's descriptions, such as `query.sort`."""


class Tool(ToolEntry, frozen=True, kw_only=True, eq=False, dict=True):
    """A tool's entry, with the fields of its groups in place. No part of a contract is ever changed."""

    name: str
    api: Api
    logic: Behaviour
    """The code that `behaviour` names. For most tools it is the base class, which adds nothing."""

    @property
    def canonical(self) -> str:
        """The name of the tool that this one is an alias of, or else its own name."""
        return self.alias_of or self.name

    @property
    def asks(self) -> bool:
        """Whether a host must ask for approval before it runs the tool."""
        return self.access == "write" or self.always_asks

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The requests of one call, in order. A local tool has none."""
        only = StepEntry(**{key: getattr(self, key) for key in REQUEST_KEYS})
        entries = () if self.access == "local" else self.stated_steps or (only,)
        return tuple(Step(self, index, entry) for index, entry in enumerate(entries))

    @cached_property
    def requests(self) -> tuple[RequestTemplate, ...]:
        """Every request that the tool can make."""
        return tuple(request for step in self.steps for request in step.requests)

    @cached_property
    def reply_points(self) -> tuple[ReplyPoint, ...]:
        return self.logic.reply_points(self)

    @property
    def main_reply_point(self) -> ReplyPoint:
        """The point whose reply becomes the output."""
        return next(point for point in self.reply_points if point.step.is_last)

    @property
    def reads_several_pages(self) -> bool:
        return any(point.is_later_page for point in self.reply_points)

    def step_of(self, request: ExpectedRequest) -> Step:
        """The first step that can make this request."""
        earlier = (
            step for step in self.steps[:-1] if any(each.could_make(request) for each in step.requests)
        )
        return next(earlier, self.steps[-1])

    @cached_property
    def steps_with_alternatives(self) -> tuple[Step, ...]:
        """The steps whose request depends on which params are given, or on the value of an enum."""
        return tuple(step for step in self.steps if len(step.requests) > 1)

    @cached_property
    def unplaced_fields(self) -> tuple[str, ...]:
        """The params that no step names. They go into the body or the query of the last request."""
        placed = set(self.logic.consumed_fields).union(*(step.placed_names for step in self.steps))
        return tuple(name for name in self.fields if name not in placed)

    @cached_property
    def reworked_fields(self) -> tuple[str, ...]:
        """The params that a request holds in another form than the call gives them."""
        return tuple(name for name, field in self.fields.items() if field.fields or field.encoding)

    def ignores_some_of(self, params: Params) -> bool:
        """Whether an optional param belongs only to requests that this call does not make."""
        if not self.steps_with_alternatives:
            return False
        used = {name for step in self.steps if (made := step.request_for(params)) for name in made.names}
        unused = params.keys() - used - self.smallest.keys() - set(self.logic.consumed_fields)
        return bool(unused)

    def params_for(self, request: RequestTemplate) -> Params:
        """The params of the smallest call that makes this request."""
        return self._with_path_params(self._required | request.when, request)

    def params_that_send(self, name: str, params: Params) -> Params:
        """Adds to `params` whatever else the call needs so that the param `name` reaches a request."""
        for step in self.steps_with_alternatives:
            senders = [request for request in step.requests if name in request.names - request.when.keys()]
            chosen = [request for request in senders if request.is_chosen_by(self.defaults | params)]
            if senders:
                request = (chosen or senders)[-1]
                return self._with_path_params(params if chosen else params | request.when, request)
        return self._with_path_params(params)

    def _with_path_params(self, params: Params, *wanted: RequestTemplate) -> Params:
        """Adds to `params` the values that the wanted requests, and each step's last path, need in a path."""
        if not (wanted or self.steps_with_alternatives):
            return dict(params)
        given = self.defaults | params
        last_resorts = [
            request
            for step in self.steps_with_alternatives
            for request in [each for each in step.requests if each.is_chosen_by(given)][-1:]
        ]
        needed = [name for request in (*wanted, *last_resorts) for name in request.path_fields]
        lacking = [name for name in needed if name in self.fields and name not in given]
        return params | {name: self.fields[name].sample for name in lacking}

    def may_download_from(self, host: str) -> bool:
        patterns = (re.escape(each).replace(r"\*", "[a-z0-9-]+") for each in self.downloads_from)
        return any(re.fullmatch(pattern, host) for pattern in patterns)

    @cached_property
    def aliases(self) -> dict[str, str]:
        return {alias: name for name, field in self.fields.items() for alias in field.aliases}

    @cached_property
    def defaults(self) -> Params:
        return {name: field.default for name, field in self.fields.items() if field.default is not None}

    @cached_property
    def _required(self) -> Params:
        wanted = self.needs_one_of[:1]
        return {name: field.sample for name, field in self.fields.items() if field.required or name in wanted}

    @cached_property
    def smallest(self) -> Params:
        """The params of the smallest valid call, which has only what is required."""
        return self._with_path_params(self._required)

    @cached_property
    def maximal(self) -> Params:
        """The params of a valid call with every field, except for fields that rule out others."""
        excluded = self.logic.excluded_fields
        return {name: field.sample for name, field in self.fields.items() if name not in excluded}

    @cached_property
    def compaction(self) -> Compaction | None:
        return Compaction.of(self.keeps, self.envelope, self._replies_with_a_list) if self.keeps else None

    @cached_property
    def usual_reply(self) -> Reply:
        """The default reply to the last request: a fixture, GitHub's example, or else a made-up one."""
        if self._given_reply or not self.steps:
            return self.plain_reply
        return typical_reply(self.steps[-1], self.steps[-1].smallest_request) or self.plain_reply

    @cached_property
    def plain_reply(self) -> Reply:
        """A reply to the last request that needs no API description: a fixture, or else a made-up one."""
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
        """A short reply for each step. Most cases are about params, and full replies would slow them down."""
        reply = self.usual_reply
        if len(reply.body) >= _BRIEF_BYTES and not self.graphql and self.reply != "text":
            body = [] if self._replies_with_a_list else {"id": "brief"}
            body = self.compaction.page() if self.compaction else body
            reply = json_reply(body, reply.status, malformed=body != [])
        return (*(step.usual_reply for step in self.steps[:-1]), self.logic.brief_reply(reply))

    @property
    def _given_reply(self) -> Reply | None:
        given = self.fixture or (self.canonical if self.canonical in fixture_names() else None)
        return as_reply(given) if given else None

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
    """The user's files, each of which changes the contract before it."""
    below: tuple["Contract", ...] = ()
    """The contract as it was before each of the user's files."""

    @cached_property
    def removed(self) -> tuple[str, ...]:
        """The tools that the user's files take away."""
        return tuple(
            dict.fromkeys(name for each in self.below for name in each.tools if name not in self.tools)
        )

    def document(self) -> dict[str, Json]:
        """The contract in the format of a contract file, with groups and aliases worked out."""
        tools = {name: _entry_of(tool) for name, tool in self.tools.items()}
        api = msgspec.structs.asdict(self.api)
        del api["code_prefix"], api["unknown_tool_code"]
        return {"version": 1, "name": self.name, "api_root": api.pop("root"), **api, "tools": tools}

    @cached_property
    def digest(self) -> str:
        """A hash of the contract's content, which does not depend on how its files are written."""
        demands = self.document() | {"name": None}
        return f"sha256:{hashlib.sha256(msgspec.json.encode(demands, order='sorted')).hexdigest()}"

    def having(self, is_wanted: Callable[[Tool], object]) -> list[Tool]:
        return [tool for tool in self.tools.values() if is_wanted(tool)]


def _entry_of(tool: Tool) -> dict[str, Json]:
    entry = msgspec.to_builtins(ToolEntry(**{key: getattr(tool, key) for key in ToolEntry.__struct_fields__}))
    unstated = ("groups", "drops", *(REQUEST_KEYS if tool.stated_steps else ()))
    return {key: value for key, value in entry.items() if key not in unstated and value not in (None, (), {})}
