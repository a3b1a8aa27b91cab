"""One request of a call, and the cases in which it gets a given reply."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from conformance.contract.compaction import MAX_ITEMS
from conformance.contract.fixtures import json_reply
from conformance.contract.model import Params, Tool
from conformance.contract.predict import predict
from conformance.contract.reply_shapes import ReplyShape, shapes_of
from conformance.contract.steps import Stage
from conformance.core.cases import Case
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Json, parse
from conformance.core.messages import Provenance, Reply
from conformance.suites.replies.samples import branch_for, completed


class Draft(Struct, frozen=True):
    """A reply that is not yet bytes, so that it can be narrowed. None stands for the usual."""

    body: Json
    """Bytes and text are sent as they are, and anything else as JSON."""
    status: int | None = None
    headers: dict[str, str] | None = None
    params: Params = {}
    """Beside those of the smallest call."""
    malformed: bool = False
    plain: Json = ABSENT
    """The body that this one was made from, where that is not the turn's fullest."""
    provenance: Provenance = "authored"


@dataclass
class Turn:
    tool: Tool
    suffix: str

    @cached_property
    def stage(self) -> Stage:
        return next(stage for stage in self.tool.stages if stage.suffix == self.suffix)

    @cached_property
    def usual(self) -> Reply:
        return self.stage.step.usual_reply

    @cached_property
    def described(self) -> dict[int, ReplyShape]:
        return {} if self.stage.step.is_text else shapes_of(self.stage.step.endpoint)

    @cached_property
    def status(self) -> int:
        return self.usual.status if self.usual.status in self.described else min(self.statuses)

    @property
    def statuses(self) -> list[int]:
        return list(self.described) or [self.usual.status if self.usual.body else 200]

    @cached_property
    def shape(self) -> ReplyShape:
        return self.described.get(self.status) or ReplyShape.like(self.sample)

    @cached_property
    def sample(self) -> Json:
        body = NOT_JSON if self.stage.step.is_text else parse(self.usual.body)
        return self.usual.body.decode() if body is NOT_JSON else body

    @cached_property
    def everyday(self) -> Json:
        """The usual body, with one item where it is a list."""
        return completed(self.shape, self.sample[:1] if isinstance(self.sample, list) else self.sample)

    @cached_property
    def fullest(self) -> Json:
        """A body with every field that still lets all of it through to the output."""
        body = completed(self.shape, self.sample, fullest=True)
        if self.scans and isinstance(body, list):
            return [{key: value for key, value in body[0].items() if key != "pull_request"}]
        return body

    @cached_property
    def roomy(self) -> Json:
        """The fullest body, but that the objects inside its items have only their everyday fields."""
        return _roomy(self.shape, self.fullest, self.everyday, 1 + (self.tool.graphql is not None) * 5)

    @property
    def scans(self) -> bool:
        return self.tool.logic.skipped_key is not None

    @cached_property
    def every_param(self) -> Params:
        """But for the page, which would move the items out of the output."""
        return {
            name: value for name, value in self.tool.fullest.items() if self.tool.fields[name].rule != "page"
        }

    def page_size(self, size: int) -> Params:
        """The params that ask for so many items."""
        fields = self.tool.fields.items()
        return {name: min(size, field.max or MAX_ITEMS) for name, field in fields if field.rule == "limit"}

    def case(self, id: str, draft: Draft) -> Case:
        tool, params, reply = self.tool, self.tool.smallest | draft.params, self._reply(draft)
        answers = self.stage.answers(reply)
        if self.stage.is_later_page:
            size = len(draft.body) if isinstance(draft.body, list) else 1
            params |= self.page_size(size or 1)
            first = json_reply([{"pull_request": {}}] * params.get("limit", 1), malformed=True)
            # A page that must be followed by another gets the headers too.
            answers[0] = replace(first, headers=reply.headers) if reply.status == 200 else first
        return predict(id, tool, params, answers)

    def _reply(self, draft: Draft) -> Reply:
        body = draft.body.encode() if isinstance(draft.body, str) else draft.body
        return Reply(
            draft.status or self.status,
            body if isinstance(body, bytes) else msgspec.json.encode(body),
            self.usual.headers if draft.headers is None else draft.headers,
            draft.provenance,
            malformed=draft.malformed,
        )


def _roomy(shape: ReplyShape, fullest: Json, everyday: Json, levels: int) -> Json:
    shape = branch_for(shape, fullest)
    if isinstance(fullest, list):
        first = everyday[0] if isinstance(everyday, list) and everyday else ABSENT
        return [_roomy(shape.members[0], item, first, levels) for item in fullest]
    if not isinstance(fullest, dict):
        return fullest
    given = everyday if isinstance(everyday, dict) else {}
    levels += "total_count" in fullest  # An envelope is no level.
    return {
        key: _roomy(shape.fields[key], value, given.get(key), levels - 1)
        for key, value in fullest.items()
        if levels > 0 or key in given or not shape.fields[key].optional
    }
