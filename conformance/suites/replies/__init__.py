"""Checks that give a tool replies as GitHub really sends them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from conformance.contract import Tool
from conformance.core.trial import Call
from conformance.engine.checks import Check
from conformance.engine.trials import TrialCheck
from conformance.suites.replies import crossed, headers, lists, situations, texts, variants
from conformance.suites.replies.samples import OtherRequestSamples, ReplySamples, samples_at
from conformance.suites.replies.sizes import NearSizeLimitCheck

_Generator = Callable[[ReplySamples], Iterable[Call]]

_JSON_GENERATORS: dict[str, _Generator] = {
    "described": variants.calls,
    "lists": lists.calls,
    "crossed": crossed.calls,
}
_COMMON_GENERATORS: dict[str, _Generator] = {
    "situations": situations.calls,
    "text": texts.calls,
    "token-like-text": texts.token_like_calls,
    "headers": headers.success_calls,
}


def reply_checks(tool: Tool) -> Iterator[Check]:
    def check(area: str, label: str, samples: ReplySamples, generate: _Generator) -> Check:
        return TrialCheck(f"{area}/{tool.name}/{label}{samples.suffix}", tool, partial(generate, samples))

    for point in tool.reply_points:
        samples = samples_at(point)
        for label, generate in (
            ({} if point.step.is_text else _JSON_GENERATORS) | _COMMON_GENERATORS
        ).items():
            yield check("replies", label, samples, generate)
        yield check("failures", "real-errors", samples, headers.error_calls)
        if any(reply.body for reply in point.step.other_replies.values()):
            yield check("replies", "described-for-each-request", samples, _other_request_calls)
    if tool.steps:
        yield NearSizeLimitCheck(tool)


def _other_request_calls(samples: ReplySamples) -> Iterator[Call]:
    for request, reply in samples.point.step.other_replies.items():
        if reply.body:
            yield from variants.calls(OtherRequestSamples(samples.tool, samples.suffix, request=request))
