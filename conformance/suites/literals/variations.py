"""Varies a call that has reached new code, since what that code gets wrong may show only for some values."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from conformance.contract.model import Tool
from conformance.core.jsonvalue import ABSENT, Json, Place, places_in
from conformance.suites.literals.drafts import Draft, leaves_in

Change = Callable[[Json], Sequence[Json]]
"""Given a value, it offers others. The first that the contract accepts is taken."""

_STATUSES = (404, 403, 422, 401, 500, 429, 409, 204, 301)
_AWKWARD = ' É <b>&"x"</b> @a #1 `c` 100% \\ 😀\r\n\r\n- [ ] b\t \n'
_FULL_PAGE = 100


def _of(kind: type, change: Change) -> Change:
    return lambda value: change(value) if type(value) is kind else ()


_CHANGES: tuple[Change, ...] = (
    _of(str, lambda text: [f" {text}{_AWKWARD}", f"Dir é/{text}+%41", f"Dir/{text}+%41", f"É+{text}.Git"]),
    _of(int, lambda number: [2**31 + 7, 100, 10]),
    _of(bool, lambda flag: [not flag]),
    _of(str, lambda text: [text.ljust(length, "y") for length in (9000, 250, 100)]),
    _of(list, lambda items: [[*items[::-1] * 4, *items[:1]], [*items[::-1], *items[:1]]]),
    _of(int, lambda number: [1]),
    lambda value: [type(value)()] if isinstance(value, str | list) else (),
    lambda value: [None],
)
_SPOILED = ("../a b", "", 0, 101, -1)


def variations(tool: Tool, draft: Draft) -> Iterator[Draft]:
    """The likeliest to matter come first. Each keeps the values that brought the draft so far."""
    pinned = {str(place[1]) for place in draft.pinned if place[0] == "params"}
    kept = {name: value for name, value in draft.params.items() if name in pinned}
    whole = replace(draft, document=draft.document | {"params": tool.maximal | draft.params})
    whole = whole if whole.is_accepted_by(tool) else draft
    changed = (_changed(tool, whole, change) for change in _CHANGES)
    yield next(changed)
    texts = [(at, text) for at in sorted(draft.pinned, key=repr) if isinstance(text := draft.at(at), str)]
    # The target may have folded the letter case before it compared.
    yield from filter(None, (draft.with_value(place, text.swapcase()) for place, text in texts))
    yield whole
    yield replace(draft, document=draft.document | {"params": tool.smallest | kept})
    # A special case that skips the rules lets a bad value reach the network, so those come early.
    spoiled = list(_spoiled(tool, whole))
    yield from (each for drafts in spoiled for each in drafts[:1])
    yield from _other_replies(draft)
    yield from changed
    for place, text in texts:
        more = (text + _AWKWARD, _AWKWARD + text, text.ljust(9000, "y"))
        yield from filter(None, (draft.with_value(place, each) for each in more))
    for name, field in tool.fields.items():
        if name not in pinned:
            yield from filter(None, (whole.with_value(("params", name), each) for each in field.values))
    yield from (each for drafts in spoiled for each in drafts[1:2])


def _spoiled(tool: Tool, draft: Draft) -> Iterator[list[Draft]]:
    """For each free param, the drafts in which the contract refuses it."""
    for place, value in leaves_in(draft.params, ("params",)):
        if draft.is_free(place):
            drafts = (draft.with_value(place, each) for each in _SPOILED if type(each) is type(value))
            yield [each for each in drafts if each and not each.is_accepted_by(tool)]


def _changed(tool: Tool, draft: Draft, change: Change) -> Draft:
    """Makes the change in every param that is free and can take it."""
    for place, _ in places_in(draft.params, ("params",)):
        if len(place) > 1 and draft.is_free(place) and (value := draft.at(place)) is not ABSENT:
            drafts = (draft.with_value(place, each) for each in change(value))
            draft = next((each for each in drafts if each and each.is_accepted_by(tool)), draft)
    return draft


def _other_replies(draft: Draft) -> Iterator[Draft]:
    for index, reply in reversed([*enumerate(draft.document["replies"])]):
        if "failure" in reply:
            continue
        body: Place = ("replies", index, "body")
        others = [_with_awkward_texts(draft, body)]
        for place, items in places_in(reply["body"], body):
            if isinstance(items, list) and items and len(place) <= len(body) + 1 and len(others) < 5:
                size = draft.params.get("limit")
                sizes = [size, _FULL_PAGE] if type(size) is int and 0 < size < _FULL_PAGE else [_FULL_PAGE]
                others += [draft.with_value(place, (items * each)[:each]) for each in sizes]
                others += [draft.with_value(place, [])] * draft.is_free(place)
        if draft.is_free(status := ("replies", index, "status")):
            others += [draft.with_value(status, each) for each in _STATUSES]
        if draft.is_free(body[:2]):
            others.append(draft.with_value(body[:2], {"failure": "network-denied"}))
        yield from filter(None, others)


def _with_awkward_texts(draft: Draft, body: Place) -> Draft | None:
    for place, text in leaves_in(draft.at(body), body)[:80]:
        is_prose = place[-1] in ("title", "body", "description", "message", "name", "patch")
        if isinstance(text, str) and text and is_prose and draft.is_free(place):
            draft = draft.with_value(place, text + _AWKWARD * 30) or draft
    return draft
