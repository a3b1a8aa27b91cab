"""The one interface for what a tool does that a contract file cannot state as data.

A file names a behaviour with its key `behaviour`. issue_scan.py, search.py and webhooks.py hold one each.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, ClassVar

from conformance.contract.steps import ReplyPoint
from conformance.contract.validation import Validation
from conformance.core.cases import ExpectedRequest, ExpectedSuccess
from conformance.core.jsonvalue import Json
from conformance.core.messages import Reply

if TYPE_CHECKING:
    from conformance.contract.model import Tool

Values = dict[str, Json]
RunSteps = Callable[[Values], ExpectedSuccess]
"""Makes the tool's requests with these values, and returns the output that follows from the last reply."""


class Behaviour:
    """Hooks for a tool's special logic. This base class adds none, and is used by all ordinary tools."""

    needed_fields: ClassVar[dict[str, str]] = {}
    """The fields that the behaviour reads, each with the rule or type that it counts on."""
    consumed_fields: ClassVar[tuple[str, ...]] = ()
    """The behaviour works these params into other values, so they are not sent as they are."""
    excluded_fields: ClassVar[tuple[str, ...]] = ()
    """The maximal call leaves these out, because they exclude other params."""
    query: ClassVar[Values] = {}
    """Entries that are added to the query of the tool's request."""
    is_local: ClassVar[bool] = False
    """Whether the tool makes no request at all."""
    replaces_needs_one_of: ClassVar[bool] = False
    """Whether `validate_params` also decides if a call has enough to send, in place of `needs_one_of`."""
    skipped_items: ClassVar[tuple[Json, ...]] = ()
    """Minimal examples of the items of a listing that the tool leaves out of its output."""
    output_requirement: ClassVar[str | None] = None
    """The requirement for the output, if the behaviour builds the output itself."""

    def mistakes(self, tool: "Tool") -> Iterator[str]:
        """Yields what is wrong with a tool's entry for this behaviour, beyond a lack of needed fields."""
        return iter(())

    def validate_params(self, validation: Validation, given: Values) -> None:
        """Validates the params as a whole."""

    def params_at_its_limits(self, tool: "Tool") -> Iterator[Values]:
        """Yields params on both sides of the behaviour's own limits, for testing an input schema."""
        return iter(())

    def output(self, tool: "Tool", values: Values, run_steps: RunSteps) -> ExpectedSuccess:
        """Makes the call with valid params, and gives its output."""
        return run_steps(values)

    def reply_points(self, tool: "Tool") -> tuple[ReplyPoint, ...]:
        """The points in a call at which a check can replace the reply."""
        return tuple(ReplyPoint(step, f"/{step.name}" if len(tool.steps) > 1 else "") for step in tool.steps)

    def reply_to(self, request: ExpectedRequest, usual: Reply) -> Reply:
        """Fits the usual reply to this request, for example by giving only the page that it asks for."""
        return usual

    def with_no_item_skipped(self, body: Json) -> Json:
        """Changes a sample reply so that the tool would skip none of its items."""
        return body

    def brief_reply(self, reply: Reply) -> Reply:
        """Returns a short reply with which a call succeeds. `reply` is what an ordinary tool gets."""
        return reply
