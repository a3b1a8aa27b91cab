"""The one interface for what a tool does that a contract file cannot state as data.

A file names a behaviour with its key `behaviour`. issue_scan.py, search.py and webhooks.py hold one each.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, ClassVar

from conformance.contract.ruling import Ruling
from conformance.contract.steps import Stage
from conformance.core.cases import ExpectedRequest, ExpectedSuccess
from conformance.core.jsonvalue import Json
from conformance.core.messages import Reply

if TYPE_CHECKING:
    from conformance.contract.model import Tool

Values = dict[str, Json]
RunSteps = Callable[[Values], ExpectedSuccess]
"""It makes the tool's requests with these values, and gives the output that follows from the last reply."""


class Behaviour:
    """The base class adds nothing, so it is the behaviour of a tool that data describes in full."""

    needed_fields: ClassVar[dict[str, str]] = {}
    """The fields that the behaviour reads, each with the rule or type that it counts on."""
    consumed_fields: ClassVar[tuple[str, ...]] = ()
    """The behaviour works these params into other values, so they are not sent as they are."""
    excluded_fields: ClassVar[tuple[str, ...]] = ()
    """The maximal call leaves these out, because they exclude other params."""
    query: ClassVar[Values] = {}
    """It is added to the query of the tool's request."""
    is_local: ClassVar[bool] = False
    skipped_key: ClassVar[str | None] = None
    """Items of a listing that have this key are left out of the output, and the tool reads further pages."""
    output_requirement: ClassVar[str | None] = None
    """It is set if the behaviour makes the output itself."""

    def mistakes(self, tool: "Tool") -> Iterator[str]:
        """Yields what is wrong with a tool's entry for this behaviour, beyond a lack of needed fields."""
        return iter(())

    def rule_on(self, ruling: Ruling, given: Values) -> bool:
        """Rules on the params as a whole. True means that this takes the place of `needs_one_of`."""
        return False

    def params_at_its_limits(self, tool: "Tool") -> Iterator[Values]:
        """Params on both sides of the limits that the behaviour itself sets, to try on an input schema."""
        return iter(())

    def output(self, tool: "Tool", values: Values, run_steps: RunSteps) -> ExpectedSuccess:
        """Makes the call with valid params, and gives its output."""
        return run_steps(values)

    def stages(self, tool: "Tool") -> tuple[Stage, ...]:
        return tuple(Stage(step, f"/{step.name}" if len(tool.steps) > 1 else "") for step in tool.steps)

    def reply_to(self, request: ExpectedRequest, usual: Reply) -> Reply:
        """Fits the usual reply to this request, for example by giving only the page that it asks for."""
        return usual

    def brief_reply(self, reply: Reply) -> Reply:
        """Gives a short reply with which a call succeeds. `reply` would do without a behaviour."""
        return reply
