"""The sample replies to one request of a tool, from which the generators make their variations."""

from dataclasses import dataclass
from functools import cache, cached_property

from msgspec.structs import replace

from conformance.contract.compaction import MAX_ITEMS
from conformance.contract.described import reply_shapes
from conformance.contract.fixtures import json_reply
from conformance.contract.model import Params, Tool
from conformance.contract.requests import RequestTemplate
from conformance.contract.steps import ReplyPoint
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Json, as_object, parse
from conformance.core.messages import Provenance, Reply
from conformance.core.shape import Shape
from conformance.core.trial import Call, ScriptedReply

_LEVELS_OF_GRAPHQL = 6
"""How many levels of a GraphQL reply keep all their fields. It holds only what was asked, so it is small."""


@dataclass
class ReplySamples:
    """The shape of the reply at one point, sample bodies of that shape, and the calls that get them."""

    tool: Tool
    suffix: str = ""
    """It names the reply point, and is empty for a tool's only request."""

    @cached_property
    def point(self) -> ReplyPoint:
        return next(point for point in self.tool.reply_points if point.suffix == self.suffix)

    @cached_property
    def usual(self) -> Reply:
        return self.point.step.usual_reply

    @cached_property
    def described(self) -> dict[int, Shape]:
        """The shape that GitHub's description gives the body, for each status of a success."""
        return self.point.step.reply_shapes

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
        body = NOT_JSON if self.point.step.is_text else parse(self.usual.body)
        return self.usual.body.decode() if body is NOT_JSON else body

    @cached_property
    def typical(self) -> Json:
        """The usual body, with a single item if it is a list."""
        body = self.usual_body
        return self.shape.example(body[:1] if isinstance(body, list) else body)

    @cached_property
    def maximal(self) -> Json:
        """A body with every field, except any that would make the tool skip the item."""
        return self.tool.logic.with_no_item_skipped(self.shape.example(self.usual_body, maximal=True))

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
        """Returns the params that ask for `size` items on a page."""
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
        """The smallest call, with `params` added, in which this point gets the given reply.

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
        """Puts the reply in its place among the usual replies of the other points."""
        before = self.point.before
        if self.point.is_later_page:
            params = params | self.page_size(len(reply.body) or 1 if isinstance(reply.body, list) else 1)
            first = json_reply(self.tool.logic.skipped_items[:1] * params.get("limit", 1), malformed=True)
            # The page that leads to this one gets the same headers, since a guest may go by those.
            before = (replace(first, headers=reply.headers) if reply.status == 200 else first, *before[1:])
        return Call(self.tool.name, params, (*before, reply, *self.point.after), plain)


@cache
def samples_at(point: ReplyPoint) -> ReplySamples:
    """Several kinds of check start from the same samples, which are slow to build."""
    return ReplySamples(point.step.tool, point.suffix)


@dataclass(kw_only=True)
class OtherRequestSamples(ReplySamples):
    """The samples for another path or choice of a step, whose operation has replies of its own."""

    request: RequestTemplate

    @cached_property
    def usual(self) -> Reply:
        return self.point.step.other_replies[self.request]

    @cached_property
    def described(self) -> dict[int, Shape]:
        return reply_shapes(self.point.step, self.request)

    def call_with(self, params: Params, reply: ScriptedReply, plain: Call | None) -> Call:
        """Ignores `params`, because any further param could lead to another request."""
        return super().call_with(self.tool.params_for(self.request), reply, plain)


def _typical_below(levels: int, shape: Shape, maximal: Json, typical: Json) -> Json:
    """Trims the maximal value: objects deeper than `levels` keep only their typical and required fields."""
    shape = shape.branch_for(maximal)
    if isinstance(maximal, list):
        first = typical[0] if isinstance(typical, list) and typical else ABSENT
        return [_typical_below(levels, shape.item, item, first) for item in maximal]
    if not isinstance(maximal, dict):
        return maximal
    given = as_object(typical)
    levels += "total_count" in maximal  # The envelope around a page does not count as a level.
    return {
        key: _typical_below(levels - 1, shape.fields[key], value, given.get(key))
        for key, value in maximal.items()
        if levels > 0 or key in given or not shape.fields[key].optional
    }
