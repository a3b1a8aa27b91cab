"""The sample replies to one request of a tool, from which the generators make their variations."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from conformance.contract.compaction import MAX_ITEMS
from conformance.contract.described import reply_shapes
from conformance.contract.fixtures import json_reply
from conformance.contract.model import Params, Tool
from conformance.contract.requests import RequestTemplate
from conformance.contract.steps import Stage
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Json, parse
from conformance.core.messages import Provenance, Reply
from conformance.core.shape import Shape
from conformance.core.trial import Call, ScriptedReply

_LEVELS_OF_GRAPHQL = 6
"""A GraphQL reply holds only what was asked for, so it stays small even with all its fields."""


@dataclass
class ReplySamples:
    """The shape of one stage's reply, some bodies of that shape, and the calls that get a given reply."""

    tool: Tool
    suffix: str = ""
    """It names the stage, and is empty for a tool's only request."""

    @cached_property
    def stage(self) -> Stage:
        return next(stage for stage in self.tool.stages if stage.suffix == self.suffix)

    @cached_property
    def usual(self) -> Reply:
        return self.stage.step.usual_reply

    @cached_property
    def described(self) -> dict[int, Shape]:
        """The shape that GitHub's description gives the body, for each status of a success."""
        return self.stage.step.reply_shapes

    @cached_property
    def status(self) -> int:
        return self.usual.status if self.usual.status in self.described else min(self.statuses)

    @property
    def statuses(self) -> list[int]:
        return list(self.described) or [self.usual.status if self.usual.body else 200]

    @cached_property
    def shape(self) -> Shape:
        return self.described.get(self.status) or Shape.like(self.usual_body)

    @cached_property
    def usual_body(self) -> Json:
        body = NOT_JSON if self.stage.step.is_text else parse(self.usual.body)
        return self.usual.body.decode() if body is NOT_JSON else body

    @cached_property
    def typical(self) -> Json:
        """The usual body, with a single item if it is a list."""
        body = self.usual_body
        return self.shape.example(body[:1] if isinstance(body, list) else body)

    @cached_property
    def maximal(self) -> Json:
        """A body with every field, except one that would make the tool skip the item."""
        body = self.shape.example(self.usual_body, maximal=True)
        if (skipped := self.tool.logic.skipped_key) and isinstance(body, list):
            return [{key: value for key, value in body[0].items() if key != skipped}]
        return body

    @cached_property
    def shallow_maximal(self) -> Json:
        """A smaller body that has every field at the top, and only the typical fields in inner objects."""
        levels = _LEVELS_OF_GRAPHQL if self.tool.graphql else 1
        return _typical_below(levels, self.shape, self.maximal, self.typical)

    @cached_property
    def every_param(self) -> Params:
        """The maximal params without the page, which would move the reply's items out of the output."""
        fields = self.tool.fields
        return {name: value for name, value in self.tool.maximal.items() if fields[name].rule != "page"}

    def page_size(self, size: int) -> Params:
        """The params that ask for so many items."""
        fields = self.tool.fields.items()
        return {name: min(size, field.max or MAX_ITEMS) for name, field in fields if field.rule == "limit"}

    def call(
        self,
        body: Json,
        status: int | None = None,
        headers: dict[str, str] | None = None,
        params: Params | None = None,
        *,
        malformed: bool = False,
        plain: Json = ABSENT,
        provenance: Provenance = "authored",
    ) -> Call:
        """The smallest call, with `params` added, in which this stage gets the given reply.

        `plain` is the body that this one was made from, by default the maximal one. A failure is shrunk
        towards that body, and from there towards the typical one.
        """
        headers = self.usual.headers if headers is None else headers
        reply = ScriptedReply(body, status or self.status, headers, provenance, malformed)
        origin = self._plain_call(self.maximal if plain is ABSENT else plain, self._typical_call)
        return self.call_with(self.tool.smallest | (params or {}), reply, origin)

    @cached_property
    def _typical_call(self) -> Call:
        return self._plain_call(self.typical, None)

    def _plain_call(self, body: Json, plain: Call | None) -> Call:
        return self.call_with(self.tool.smallest, ScriptedReply(body, self.status, self.usual.headers), plain)

    def call_with(self, params: Params, reply: ScriptedReply, plain: Call | None) -> Call:
        """Puts the reply in its place among the usual replies of the other stages."""
        before = self.stage.before
        if self.stage.is_later_page:
            params = params | self.page_size(len(reply.body) or 1 if isinstance(reply.body, list) else 1)
            first = json_reply([{self.tool.logic.skipped_key: {}}] * params.get("limit", 1), malformed=True)
            # The page that leads to this one gets the same headers, since a guest may go by those.
            before = (replace(first, headers=reply.headers) if reply.status == 200 else first, *before[1:])
        return Call(self.tool.name, params, (*before, reply, *self.stage.after), plain)


@dataclass(kw_only=True)
class OtherRequestSamples(ReplySamples):
    """The samples for another path or choice of a stage, whose operation has replies of its own."""

    request: RequestTemplate

    @cached_property
    def usual(self) -> Reply:
        return self.stage.step.other_replies[self.request]

    @cached_property
    def described(self) -> dict[int, Shape]:
        return reply_shapes(self.stage.step, self.request)

    def call_with(self, params: Params, reply: ScriptedReply, plain: Call | None) -> Call:
        """Any further param could lead to another request."""
        return super().call_with(self.tool.params_for(self.request), reply, plain)


def _typical_below(levels: int, shape: Shape, maximal: Json, typical: Json) -> Json:
    """The maximal value, in which objects below so many levels keep only typical and required fields."""
    shape = shape.branch_for(maximal)
    if isinstance(maximal, list):
        first = typical[0] if isinstance(typical, list) and typical else ABSENT
        return [_typical_below(levels, shape.item, item, first) for item in maximal]
    if not isinstance(maximal, dict):
        return maximal
    given = typical if isinstance(typical, dict) else {}
    levels += "total_count" in maximal  # The envelope around a page does not count as a level.
    return {
        key: _typical_below(levels - 1, shape.fields[key], value, given.get(key))
        for key, value in maximal.items()
        if levels > 0 or key in given or not shape.fields[key].optional
    }
