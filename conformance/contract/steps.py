"""A tool's call as a list of steps. Each step makes one request, and may take values from its reply."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from conformance.contract import described
from conformance.contract.fixtures import Fixture, as_reply, json_reply
from conformance.contract.requests import PLACEHOLDER, RequestTemplate, names_in, with_nested
from conformance.core.cases import GRAPHQL_PATH
from conformance.core.documents import Text
from conformance.core.jsonvalue import ABSENT, Json, Place, as_list, as_object
from conformance.core.messages import Answer, Reply
from conformance.core.shape import Shape

if TYPE_CHECKING:
    from conformance.contract.model import Tool

Name = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")]
Reason = Annotated[str, Meta(pattern=r"\S")]
Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
_PART = "([A-Za-z_][A-Za-z0-9_-]*|[0-9]{1,2})"
DottedPlace = Annotated[str, Meta(pattern=rf"^{_PART}(\.{_PART})*$")]
Query = dict[Text, str | int | bool]


class Capture(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A value that a step takes from its reply, for later steps to send."""

    at: DottedPlace
    type: Literal["string", "integer"] = "string"
    code: Text = "github_api_invalid_response"
    """The call fails with this code if the reply lacks the value."""
    # The final `: ` makes this code a prefix, which the parser's own message may follow.
    not_json_code: Text = "github_api_invalid_json: "

    @property
    def place(self) -> Place:
        """A number in `at`, as in `workflow_runs.0.id`, is an index into a list."""
        return tuple(int(part) if part.isdigit() else part for part in self.at.split("."))

    def value_in(self, body: Json) -> Json:
        """Gives ABSENT if the body lacks the value."""
        for part in self.place:
            has_part = isinstance(body, dict) and part in body
            if not (has_part or (isinstance(body, list) and part in range(len(body)))):
                return ABSENT
            body = body[part]
        return body


class RequestOverride(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The parts of a request that one value of an enum param overrides."""

    method: Method | None = None
    paths: tuple[str, ...] | None = None
    sends_body: bool | None = None
    query: Query | None = None
    body: dict[str, Json] | None = None


class RequestEntry(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The keys of a contract file that describe one request."""

    method: Method = "GET"
    paths: tuple[str, ...] = ()
    """The request goes to the first path whose placeholders all have values."""
    sends_body: bool = True
    graphql: str | None = None
    query: Query = {}
    body: dict[str, Json] = {}
    chosen_by: Name | None = None
    choices: dict[str, RequestOverride] = {}
    fixture: Fixture | str | None = None


class StepEntry(RequestEntry, frozen=True):
    """One of several requests of a tool."""

    name: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")] | None = None
    takes: dict[Name, DottedPlace | Capture] = {}
    external: Reason | None = None
    """The owner of the endpoint, if it is not GitHub."""


@dataclass(frozen=True, eq=False)
class Step:
    """One request in a tool's call, with the templates that it may use and its default reply."""

    tool: "Tool" = field(repr=False)
    index: int
    entry: StepEntry

    @property
    def name(self) -> str:
        return self.entry.name or f"request-{self.index + 1}"

    @property
    def is_last(self) -> bool:
        return self is self.tool.steps[-1]

    @property
    def is_text(self) -> bool:
        """Whether the reply is plain text, such as a log."""
        return self.is_last and self.tool.reply == "text"

    @property
    def graphql(self) -> str | None:
        return self.entry.graphql

    @property
    def external(self) -> str | None:
        """The owner of the endpoint, if it is not GitHub. GitHub's descriptions then do not cover it."""
        return self.entry.external or self.tool.external

    @property
    def endpoint(self) -> str:
        return self.smallest_request.endpoint

    @cached_property
    def smallest_request(self) -> RequestTemplate:
        """The request that the tool's smallest call makes at this step."""
        return self.request_for(self.tool.smallest) or self.requests[-1]

    @cached_property
    def takes(self) -> dict[str, Capture]:
        return {name: Capture(at) if isinstance(at, str) else at for name, at in self.entry.takes.items()}

    @cached_property
    def usual_reply(self) -> Reply:
        if self.is_last:
            return self.tool.usual_reply
        if self.entry.fixture:
            return as_reply(self.entry.fixture)
        return described.typical_reply(self, self.smallest_request) or json_reply(self.reply_body_with({}))

    @cached_property
    def reply_shapes(self) -> dict[int, Shape]:
        return described.reply_shapes(self, self.smallest_request)

    @cached_property
    def other_replies(self) -> dict[RequestTemplate, Reply]:
        """Maps each of the step's requests to GitHub's example reply, if that differs from `usual_reply`."""
        if len(self.requests) == 1 or self.usual_reply.source != described.SOURCE:
            return {}
        replies = {request: described.typical_reply(self, request) for request in self.requests}
        return {request: reply for request, reply in replies.items() if reply and reply != self.usual_reply}

    def reply_body_with(self, values: dict[str, Json]) -> Json:
        """Builds the smallest body that holds each value that this step takes. Missing ones are made up."""
        body: Json = {}
        for name, capture in self.takes.items():
            # Each made-up value is different, to catch a guest that swaps two.
            digest = hashlib.sha256(name.encode()).hexdigest()
            made_up = digest[:40] if capture.type == "string" else int(digest[:6], 16)
            body = _with_place(body, capture.place, values.get(name, made_up))
        return body

    def request_for(self, params: dict[str, Json]) -> RequestTemplate | None:
        """Returns the first request that fits these params, or None if each path needs a missing value."""
        given = self.tool.defaults | params
        for request in self.requests:
            lacking = set(request.path_fields).difference(given)
            if request.is_chosen_by(given) and lacking.isdisjoint(self.tool.fields):
                return request
        return None

    @cached_property
    def requests(self) -> tuple[RequestTemplate, ...]:
        """The step's request templates: one for each path and each value of the enum in `chosen_by`."""
        fields = self.tool.fields
        with_slashes = frozenset(name for name in fields if fields[name].keeps_slashes)
        requests: list[RequestTemplate] = []
        for when, form in self._entries_by_choice():
            query, body = self._query_and_body(form)
            method = "POST" if form.graphql else form.method
            for path in form.paths or ((GRAPHQL_PATH,) if form.graphql else ()):
                requests.append(RequestTemplate(method, path, query, body, form.graphql, when, with_slashes))
        return tuple(requests)

    def _entries_by_choice(self) -> Iterator[tuple[dict[str, str], StepEntry]]:
        """Yields each value of the enum in `chosen_by`, with the entry as that value overrides it."""
        entry = self.entry
        if not entry.chosen_by:
            yield {}, entry
            return
        for value, choice in entry.choices.items():
            changes = {
                key: override
                for key, override in msgspec.structs.asdict(choice).items()
                if override is not None
            }
            yield {entry.chosen_by: value}, msgspec.structs.replace(entry, **changes)

    def _query_and_body(self, form: StepEntry) -> tuple[dict[str, Json], dict[str, Json] | None]:
        query: dict[str, Json] = self.tool.logic.query | form.query
        body = form.body | {key: f"{{{name}}}" for key, name in self._variables(form).items()}
        has_body = bool(form.graphql) or (form.method != "GET" and form.sends_body)
        for name in self.tool.unplaced_fields if self.is_last else ():
            key = self.tool.fields[name].sent_as or name
            if has_body:
                body = with_nested(body, key, f"{{{name}}}")
            else:
                query[key] = f"{{{name}}}"
        return query, body if has_body else None

    def _variables(self, form: StepEntry) -> dict[str, str]:
        """Maps each GraphQL variable that is named after a param or a captured value to that value's name."""
        known = {field.sent_as or name: name for name, field in self.tool.fields.items()}
        known |= {name: name for step in self.tool.steps[: self.index] for name in step.takes}
        used = re.findall(r"\$(\w+)", form.graphql or "")
        return {key: name for key, name in known.items() if key in used and key not in form.body}

    @property
    def placed_names(self) -> set[str]:
        """The names of the values that the step's paths, query, body or GraphQL variables mention."""
        names = set(names_in(self.tool.logic.query))
        for when, form in self._entries_by_choice():
            names |= {*when, *PLACEHOLDER.findall("".join(form.paths)), *names_in([form.query, form.body])}
            names |= set(self._variables(form).values())
        return names


def _with_place(holder: Json, place: Place, value: Json) -> Json:
    """A copy of `holder` that has `value` at this place, with any objects and lists that lead there."""
    if not place:
        return value
    part, rest = place[0], place[1:]
    if isinstance(part, str):
        keys = as_object(holder)
        return keys | {part: _with_place(keys.get(part), rest, value)}
    items = list(as_list(holder))
    items += [{}] * (part + 1 - len(items))
    items[part] = _with_place(items[part], rest, value)
    return items


@dataclass(frozen=True, eq=False)
class ReplyPoint:
    """A point in a call at which a check can inject a reply: a step, or a later page of a listing."""

    step: Step
    suffix: str
    """The last part of the ids of this point's checks. It is empty for a tool's only request."""
    params: dict[str, Json] = field(default_factory=dict)
    """The params that a call needs in order to reach this point."""
    earlier_pages: tuple[Reply, ...] = ()
    later_pages: tuple[Reply, ...] = ()

    @property
    def is_later_page(self) -> bool:
        return bool(self.earlier_pages)

    @property
    def before(self) -> tuple[Reply, ...]:
        earlier = self.step.tool.steps[: self.step.index]
        return (*(step.usual_reply for step in earlier), *self.earlier_pages)

    @property
    def after(self) -> tuple[Reply, ...]:
        later = self.step.tool.steps[self.step.index + 1 :]
        return (*self.later_pages, *(step.usual_reply for step in later))

    def answers(self, answer: Answer) -> list[Answer]:
        """Returns the answers for a whole call in which this point gets `answer`."""
        return [*self.before, answer, *self.after]
