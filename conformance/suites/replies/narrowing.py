"""A check whose replies carry many oddities at once. A failure is narrowed to those that matter."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import TypeVar

from msgspec.structs import replace

from conformance.contract.case_documents import case_file
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.jsonvalue import ABSENT, Json, differences
from conformance.engine.checks import CaseCheck
from conformance.engine.session import Session
from conformance.suites.replies.turns import Draft, Turn

NARROWING_SECONDS = 3.0
_NARROWING_CALLS = 200
"""For one finding. A fault that needs a size would take a call for each item or line."""
_SHOWN_PLACES = 6
_FEW_ITEMS = 3

Part = TypeVar("Part")
Fails = Callable[[Json], bool]


class NarrowingCheck(CaseCheck):
    def __init__(self, id: str, turn: Turn, drafts: Callable[[], Iterable[Draft]]) -> None:
        super().__init__(id, turn.tool.name, lambda: (turn.case(id, draft) for draft in drafts()))
        self._turn = turn
        self._drafts = drafts

    def run(self, session: Session) -> list[Finding]:
        began = time.monotonic()
        findings = super().run(session)
        if time.monotonic() - began > NARROWING_SECONDS:
            return findings  # A fault that is slow to show, such as a hang, is not asked for again.
        deadline = time.monotonic() + NARROWING_SECONDS
        return [self._narrowed(finding, session, deadline) for finding in findings]

    def _narrowed(self, finding: Finding, session: Session, deadline: float) -> Finding:
        turn, last, calls = self._turn, None, count()

        def fails(draft: Draft) -> bool:
            nonlocal last
            if next(calls) < _NARROWING_CALLS and time.monotonic() < deadline:
                with suppress(NotApplicable):
                    case = turn.case(self.id, draft)
                    for again in session.judge(case):
                        if again.group == finding.group:
                            last = again, case, draft
                            return True
            return False

        # A fault that the usual reply shows too has nothing to do with these replies.
        if fails(Draft(turn.everyday)) or (draft := next(filter(fails, self._drafts()), None)) is None:
            return finding
        plain = _parts(turn, Draft(turn.fullest if draft.plain is ABSENT else draft.plain))
        narrowed(_parts(turn, draft), plain, lambda parts: fails(replace(draft, **parts)))
        assert last is not None
        again, case, least = last
        detail = f"{_what_matters(plain, _parts(turn, least))}\n{again.detail}".strip()
        return replace(
            again, detail=detail, case=case_file([case]), calls=finding.calls, fingerprint=finding.fingerprint
        )


def _parts(turn: Turn, draft: Draft) -> dict[str, Json]:
    headers = turn.usual.headers if draft.headers is None else draft.headers
    return {
        "status": draft.status or turn.status,
        "headers": headers,
        "body": draft.body,
        "params": draft.params,
    }


def _what_matters(plain: dict[str, Json], odd: dict[str, Json]) -> str:
    if isinstance(odd["body"], bytes):
        odd = odd | {"body": odd["body"].decode(errors="backslashreplace")}
    found = (each for key in odd for each in differences(plain[key], odd[key], key))
    places = [f"{each.where} is {each.actual}" for each in islice(found, _SHOWN_PLACES)]
    return f"It shows when {', and '.join(places)}." if places else "It shows when every field is there."


def narrowed(odd: Json, plain: Json, fails: Fails) -> Json:
    """A value as near to `plain` as it can be while it still fails. `odd` fails."""
    if odd is plain or (type(odd) is type(plain) and odd == plain) or fails(plain):
        return plain
    if isinstance(odd, dict) and isinstance(plain, dict):
        return _narrowed_object(odd, plain, fails)
    if isinstance(odd, list) and odd:
        items = _fewest(odd, fails)
        for index in range(
            len(items) if len(items) <= _FEW_ITEMS and isinstance(plain, list) and plain else 0
        ):
            items = _narrowed_at(items, index, plain[0], fails)
        return items
    if isinstance(odd, str):
        return "".join(_fewest(odd.splitlines(keepends=True), lambda lines: fails("".join(lines))))
    return odd


def _narrowed_object(odd: dict[str, Json], plain: dict[str, Json], fails: Fails) -> Json:
    def keeping(keys: Iterable[str]) -> dict[str, Json]:
        mixed = plain | {key: odd.get(key, ABSENT) for key in keys}
        return {key: value for key, value in mixed.items() if value is not ABSENT}

    unlike = [key for key in plain | odd if odd.get(key, ABSENT) != plain.get(key, ABSENT)]
    keys = _fewest(unlike, lambda some: fails(keeping(some)))
    least = keeping(keys)
    for key in keys:
        if key in odd and key in plain:
            least = _narrowed_at(least, key, plain[key], fails)
    return least


def _narrowed_at(whole: Json, step: str | int, plain: Json, fails: Fails) -> Json:
    def holding(value: Json) -> Json:
        copy = whole.copy()
        copy[step] = value
        return copy

    return holding(narrowed(whole[step], plain, lambda value: fails(holding(value))))


def _fewest(parts: Sequence[Part], fails: Callable[[list[Part]], bool]) -> list[Part]:
    """Drops halves, then quarters and so on, while what is left still fails. One part always stays."""
    kept, size = list(parts), len(parts)
    while size > 1:
        size, start = (size + 1) // 2, 0
        while start < len(kept):
            rest = kept[:start] + kept[start + size :]
            if rest and fails(rest):
                kept = rest
            else:
                start += size
    return kept
