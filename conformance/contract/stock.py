"""Builds cases in which GitHub gives its usual replies, for checks that vary only the params."""

from functools import lru_cache

from msgspec.structs import replace

from conformance.contract.model import Params, Tool
from conformance.contract.predict import Answers, Responder, predict
from conformance.core.cases import Case
from conformance.core.jsonvalue import dump


def stock_answers(tool: Tool) -> Responder:
    """Answers each request with the full usual reply of its step."""
    return lambda request: tool.logic.reply_to(request, tool.step_of(request).usual_reply)


def stock_case(
    id: str, tool: Tool, params: Params | str, valid: Params | None = None, *, full_replies: bool = False
) -> Case:
    """The case for a call that gets the usual replies, which are cut short unless `full_replies` is set.

    A rejection counts only if a similar valid call, its twin, is accepted. `valid` gives the twin's params,
    and by default they are those of the smallest call.
    """
    answers: Answers = tool.brief_replies
    if full_replies:
        # Two steps may share an endpoint, so only their order tells them apart.
        answers = [step.usual_reply for step in tool.steps] if len(tool.steps) > 1 else stock_answers(tool)
    case = predict(id, tool, params, answers)
    if not case.rejects:
        return case
    return replace(case, twin=valid_case(tool, dump(tool.smallest if valid is None else valid)))


@lru_cache(maxsize=1024)
def valid_case(tool: Tool, params: str) -> Case:
    case = predict(f"twin/{tool.name}", tool, params, tool.brief_replies)
    if case.rejects:
        raise ValueError(f"the twin is rejected too: {params}")
    return case
