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
from conformance.core.jsonvalue import ABSENT, Json, Place
from conformance.core.messages import Answer, Reply
from conformance.core.shape import Shape

if TYPE_CHECKING:
    from conformance.contract.model import Tool

Name = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")]
Code = Annotated[str, Meta(min_length=1)]
Reason = Annotated[str, Meta(pattern=r"\S")]
Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
_PART = "([A-Za-z_][A-Za-z0-9_-]*|[0-9]{1,2})"
DottedPlace = Annotated[str, Meta(pattern=rf"^{_PART}(\.{_PART})*$")]
Query = dict[Annotated[str, Meta(min_length=1)], str | int | bool]


class Taken(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A value that a step takes from its reply, for later steps to send."""

    at: DottedPlace
    type: Literal["string", "integer"] = "string"
    code: Code = "github_api_invalid_response"
    """The call fails with this code if the reply lacks the value."""
    not_json_code: Code = "github_api_invalid_json: "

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


class Choice(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What one value of an enum changes in a request."""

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
    choices: dict[str, Choice] = {}
    fixture: Fixture | str | None = None


class StepEntry(RequestEntry, frozen=True):
    """One of several requests of a tool."""

    name: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")] | None = None
    takes: dict[Name, DottedPlace | Taken] = {}
    external: Reason | None = None
    """Whose endpoint this is, if it is not GitHub's."""


@dataclass(frozen=True, eq=False)
class Step:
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
        """Why GitHub's descriptions say nothing about this request."""
        return self.entry.external or self.tool.external

    @property
    def endpoint(self) -> str:
        return self.smallest_request.endpoint

    @cached_property
    def smallest_request(self) -> RequestTemplate:
        """The request that the tool's smallest call makes at this step."""
        return self.request_for(self.tool.smallest) or self.requests[-1]

    @cached_property
    def takes(self) -> dict[str, Taken]:
        return {name: Taken(at) if isinstance(at, str) else at for name, at in self.entry.takes.items()}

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
        """The typical reply to each other path or choice, where that is not the step's usual one."""
        if len(self.requests) == 1 or self.usual_reply.source != described.SOURCE:
            return {}
        replies = {request: described.typical_reply(self, request) for request in self.requests}
        return {request: reply for request, reply in replies.items() if reply and reply != self.usual_reply}

    def reply_body_with(self, values: dict[str, Json]) -> Json:
        """The smallest body that holds what this step takes. Values that are not given are made up."""
        body: Json = {}
        for name, taken in self.takes.items():
            digest = hashlib.sha256(name.encode()).hexdigest()  # They differ, so that swapped values show.
            made_up = digest[:40] if taken.type == "string" else int(digest[:6], 16)
            body = _with_place(body, taken.place, values.get(name, made_up))
        return body

    def request_for(self, params: dict[str, Json]) -> RequestTemplate | None:
        """The first request that fits these params. None does if a path lacks one of its values."""
        fields, given = self.tool.fields, self.tool.defaults | params
        for request in self.requests:
            if request.is_chosen_by(given) and all(
                n in given or n not in fields for n in request.path_fields
            ):
                return request
        return None

    @cached_property
    def requests(self) -> tuple[RequestTemplate, ...]:
        """One for each path of each choice."""
        fields = self.tool.fields
        with_slashes = frozenset(name for name in fields if fields[name].keeps_slashes)
        requests: list[RequestTemplate] = []
        for when, form in self._forms():
            query, body = self._query_and_body(form)
            method = "POST" if form.graphql else form.method
            for path in form.paths or ((GRAPHQL_PATH,) if form.graphql else ()):
                requests.append(RequestTemplate(method, path, query, body, form.graphql, when, with_slashes))
        return tuple(requests)

    def _forms(self) -> Iterator[tuple[dict[str, str], StepEntry]]:
        """The entry as each choice changes it."""
        entry = self.entry
        if not entry.chosen_by:
            yield {}, entry
            return
        for value, choice in entry.choices.items():
            changes = {key: held for key, held in msgspec.structs.asdict(choice).items() if held is not None}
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
        """The GraphQL variables that are named after a param or a taken value, each with that name."""
        known = {field.sent_as or name: name for name, field in self.tool.fields.items()}
        known |= {name: name for step in self.tool.steps[: self.index] for name in step.takes}
        used = re.findall(r"\$(\w+)", form.graphql or "")
        return {key: name for key, name in known.items() if key in used and key not in form.body}

    @property
    def placed_names(self) -> set[str]:
        """The values to which this step's entry gives a place."""
        names = set(names_in(self.tool.logic.query))
        for when, form in self._forms():
            names |= {*when, *PLACEHOLDER.findall("".join(form.paths)), *names_in([form.query, form.body])}
            names |= set(self._variables(form).values())
        return names


def _with_place(holder: Json, place: Place, value: Json) -> Json:
    """A copy of `holder` that has `value` at this place, with any objects and lists that lead there."""
    if not place:
        return value
    part, rest = place[0], place[1:]
    if isinstance(part, str):
        keys = holder if isinstance(holder, dict) else {}
        return keys | {part: _with_place(keys.get(part), rest, value)}
    items = list(holder) if isinstance(holder, list) else []
    items += [{}] * (part + 1 - len(items))
    items[part] = _with_place(items[part], rest, value)
    return items


@dataclass(frozen=True, eq=False)
class Stage:
    """A point in a call at which a check can vary the reply. Each step is one, and so is a later page."""

    step: Step
    suffix: str
    """It ends the id of a check, and is empty for a tool's only request."""
    params: dict[str, Json] = field(default_factory=dict)
    """A call needs these params to get this far."""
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
        """The answers for a whole call in which this stage gets `answer`."""
        return [*self.before, answer, *self.after]
