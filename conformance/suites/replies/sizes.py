"""Checks a reply just under IronClaw's limit of 10 MiB, to catch a guest that cuts off its end."""

import json
from collections.abc import Callable
from functools import cached_property

from conformance.contract.compaction import MAX_ITEMS
from conformance.contract.model import Tool
from conformance.core.cases import Case
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.jsonvalue import value_at, with_value
from conformance.core.trial import Call
from conformance.engine.checks import CaseCheck
from conformance.engine.session import GuestSession
from conformance.engine.trials import case_for
from conformance.suites.cases.tables import is_sampled
from conformance.suites.replies.lists import distinct_copies, page_in
from conformance.suites.replies.samples import ReplySamples, samples_at
from conformance.suites.replies.texts import long_text_place

CAP = 10 * 1024 * 1024
_SENTENCE = "High water comes an hour late at the outer harbour. "
_LOG_LINE = f"2026-03-14T16:42:31.1040000Z {_SENTENCE * 3}\n"
_FILLER_MARK = "(the bulk)"
_END = "##[error]This is the end."


class NearSizeLimitCheck(CaseCheck):
    has_a_huge_reply = True

    def __init__(self, tool: Tool) -> None:
        self._samples = samples_at(tool.main_reply_point)
        super().__init__(f"replies/{tool.name}/near-10-MiB", tool.name, self._case)
        self._reason_to_skip: Callable[[], str] = str

    @cached_property
    def requirements(self) -> tuple[str, ...]:
        """The requirements are those of a small reply, which is quicker to build."""
        return CaseCheck.of(
            case_for(self.id, self._samples.tool, self._samples.call(self._samples.typical))
        ).requirements

    def limit_for_component(self, sandbox: bool) -> None:
        """Makes the check skip itself where a WebAssembly component cannot run it, or only slowly."""
        if sandbox:
            self._reason_to_skip = lambda: "a reply of 10 MiB cannot fit into the sandbox's 10 MiB of memory"
        else:
            self._reason_to_skip = self._why_too_slow

    def run(self, session: GuestSession) -> list[Finding]:
        if reason := self._reason_to_skip():
            raise NotApplicable(reason)
        return super().run(session)

    def _why_too_slow(self) -> str:
        if is_sampled(self._samples.tool, "large-listings"):
            return "a component takes 10 MiB slowly, and this tool's large listing is larger"
        return (
            ""
            if can_be_large(self._samples)
            else "a component takes 10 MiB slowly, so only tools whose replies grow get it"
        )

    def _case(self) -> Case:
        return case_for(self.id, self._samples.tool, _near_the_cap(self._samples))


def can_be_large(samples: ReplySamples) -> bool:
    """Whether GitHub can really send this much: a log, or a page of bodies or patches."""
    if samples.tool.alias_of:
        return False
    if isinstance(samples.maximal, str):
        return True
    page = page_in(samples.shape, samples.maximal)
    return page is not None and not page[1].fields.keys().isdisjoint(("body", "patch"))


def _near_the_cap(samples: ReplySamples) -> Call:
    """Builds a call whose reply is just under the limit. It joins ASCII bytes, which halves the time."""
    body, params, malformed = samples.typical, {}, False
    if isinstance(body, str):
        return samples.call(_filler(_LOG_LINE, CAP - 1))
    if page := page_in(samples.shape, body):
        where, shape = page
        items = distinct_copies(shape, value_at(body, where)[0], MAX_ITEMS)
        inner = long_text_place(shape, items[0]) or ()
        body = with_value(body, where, [with_value(item, inner, _FILLER_MARK) for item in items])
        params = samples.page_size(MAX_ITEMS)
    elif place := long_text_place(samples.shape, body):
        body = with_value(body, place, _FILLER_MARK)
    else:
        body, malformed = {"log": _FILLER_MARK}, True
    pieces = json.dumps(body, separators=(",", ":")).encode().split(_FILLER_MARK.encode())
    room = CAP - 1 - sum(map(len, pieces))
    return samples.call(
        _filler(_SENTENCE, room // (len(pieces) - 1)).join(pieces), params=params, malformed=malformed
    )


def _filler(piece: str, size: int) -> bytes:
    times, rest = divmod(size - len(_END), len(piece))
    return piece.encode() * times + (piece[:rest] + _END).encode()
