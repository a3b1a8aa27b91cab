"""A call as one document, in which any value of the params or of a reply has a place and can be edited."""

import re
from collections.abc import Iterator
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from conformance.contract.model import Tool
from conformance.contract.predict import validation_of
from conformance.core.jsonvalue import ABSENT, Json, Place, dump, places_in, value_at, with_value
from conformance.core.messages import KINDS, STATUSES_WITHOUT_BODY, HostFailure, Reply
from conformance.core.trial import Call, ScriptedReply
from conformance.suites.literals.goals import Goal, values_meeting
from conformance.suites.replies.samples import samples_at

_ERROR_BODY = {"message": "An ordinary error", "documentation_url": "https://docs.github.com/rest"}
_HEADER_NAME = re.compile(r"[a-z][a-z0-9_-]{0,99}")
_HEADER_VALUE = re.compile(r"[!-~]([ -~]{0,1000}[!-~])?")
_HEADERS_OF_THE_HOST = ("connection", "content-encoding", "content-length", "location", "transfer-encoding")
"""A host acts on these, and no guest meets a reply that contradicts them."""


class Edit(NamedTuple):
    place: Place
    goal: Goal
    part: str = ""
    """Only this part of the text there is to meet the goal, such as one segment of a path."""


class Draft(Struct, frozen=True):
    document: Json
    """It has `params` and `replies`. A reply has `status`, `headers` and `body`, or else `failure`."""
    pinned: frozenset[Place] = frozenset()
    """The places that were edited to meet a condition. Variations leave them alone."""
    constants: frozenset[str] = frozenset()
    """The target's constants that went into it, without those that the contract has too."""

    @classmethod
    def of(cls, call: Call) -> Self:
        replies = [ScriptedReply.of(each) if isinstance(each, Reply) else each for each in call.replies]
        parts = [
            {"status": each.status, "headers": each.headers, "body": _as_value(each.body)}
            for each in replies
            if isinstance(each, ScriptedReply)
        ]
        return cls({"params": call.params, "replies": parts})

    @property
    def params(self) -> dict[str, Json]:
        params: dict[str, Json] = self.document["params"]
        return params

    def call(self, tool: Tool, plain: Call | None = None) -> Call:
        return Call(tool.name, self.params, tuple(map(_answer, self.document["replies"])), plain)

    def is_accepted_by(self, tool: Tool) -> bool:
        return not validation_of(tool, dump(self.params)).errors

    def can_be_judged(self, tool: Tool) -> bool:
        return not validation_of(tool, dump(self.params)).unspecified

    def at(self, place: Place) -> Json:
        try:
            return value_at(self.document, place)
        except (LookupError, TypeError):
            return ABSENT

    def is_free(self, place: Place) -> bool:
        """Whether a new value there would leave every pinned value as it is."""
        return not any(pinned[: len(place)] == place for pinned in self.pinned)

    def edited(self, tool: Tool, edit: Edit) -> Self | None:
        """Prefers a value that the contract accepts. It gives None if no value can stand in that place."""
        now = self.at(edit.place)
        if edit.part and isinstance(now, str) and (start := now.lower().find(edit.part.lower())) >= 0:
            start = len(now) - len(edit.part) if start and now.endswith(edit.part) else start
            before, after = now[:start], now[start + len(edit.part) :]
            values = [f"{before}{each}{after}" for each in values_meeting(edit.goal, edit.part)]
        else:
            values = values_meeting(edit.goal, None if now is ABSENT else now)
        first = None
        for value in values:
            if draft := self.with_value(edit.place, value):
                if edit.place[0] != "params" or len(values) == 1 or draft.is_accepted_by(tool):
                    return replace(draft, pinned=self.pinned | {edit.place})
                first = first or draft
        return first and replace(first, pinned=self.pinned | {edit.place})

    def with_value(self, place: Place, value: Json) -> Self | None:
        """Every value of a draft comes through here. It gives None for one that is left open."""
        holder, step = self.at(place[:-1]), place[-1]
        if isinstance(holder, dict) and isinstance(step, str):
            # Which of two headers counts is left open if their names differ only in case.
            is_a_reply = place[0] == "replies" and len(place) == 3
            fits = step in holder or not (is_a_reply or step.lower() in map(str.lower, holder))
        else:
            fits = isinstance(holder, list) and isinstance(step, int) and step < len(holder)
        if not fits or not _may_stand_at(place, value):
            return None
        document = with_value(self.document, place, value)
        if is_status(place) and value >= 300 > holder["status"] and self.is_free((*place[:2], "body")):
            document = with_value(document, (*place[:2], "body"), _ERROR_BODY)
        return replace(self, document=document)

    def shifted(self, step: int) -> Self | None:
        """Returns a like call without the constants, or None if there is none.

        Each pinned number moves by `step`. So do the length of each pinned text, and its letters and digits.
        """
        draft: Self | None = self
        for place in sorted(self.pinned, key=repr):
            value = self.at(place)
            if isinstance(value, str):
                value = _shifted_text(value, step)
                if any(constant.lower() in value.lower() for constant in self.constants):
                    return None
            elif type(value) is int:
                value += step
            else:
                return None
            draft = draft and draft.with_value(place, value)
        return draft if self.pinned else None


def _shifted_text(text: str, step: int) -> str:
    for alphabet in (ascii_lowercase, ascii_uppercase, digits):
        text = text.translate(str.maketrans(alphabet, alphabet[step:] + alphabet[:step]))
    middle = len(text) // 2
    return f"{text[:middle]}q{text[middle:]}" if step > 0 else re.sub(r"[A-Za-z0-9]", "", text, count=1)


def is_status(place: Place) -> bool:
    return place[0] == "replies" and place[2:] == ("status",)


def is_header(place: Place) -> bool:
    return place[0] == "replies" and place[2:3] == ("headers",)


def leaves_in(value: Json, place: Place) -> list[tuple[Place, Json]]:
    return [each for each in places_in(value, place) if not isinstance(each[1], dict | list)]


def ordinary_drafts(tool: Tool) -> Iterator[Draft]:
    """The calls that a search starts from: with every param, with every field of a reply, and others."""
    if not tool.steps:
        yield from (Draft.of(Call(tool.name, params)) for params in (tool.maximal, tool.smallest))
        return
    samples = samples_at(tool.main_reply_point)
    usual = tuple(step.usual_reply for step in tool.steps)
    yield (first := Draft.of(Call(tool.name, samples.every_param, usual)))
    maximal = (
        ScriptedReply(samples.maximal, samples.status, usual[-1].headers) if usual[-1].body else usual[-1]
    )
    yield Draft.of(Call(tool.name, tool.smallest, (*usual[:-1], maximal)))
    others = [tool.params_for(each) for each in tool.requests if tool.steps_with_alternatives]
    for params in (tool.maximal, *others):
        if params not in (tool.smallest, samples.every_param):
            yield Draft.of(Call(tool.name, params, usual))
    yield from filter(None, [first.with_value(("replies", len(usual) - 1, "status"), 404)])


def _may_stand_at(place: Place, value: Json) -> bool:
    if is_status(place):
        return type(value) is int and 200 <= value <= 599
    if place[0] == "replies" and place[2:] in (("failure",), ("headers",)):
        return place[2] == "failure" and value in KINDS
    if is_header(place):
        is_open = _HEADER_NAME.fullmatch(name := str(place[-1])) and name not in _HEADERS_OF_THE_HOST
        return bool(is_open and isinstance(value, str) and _HEADER_VALUE.fullmatch(value))
    if type(value) in (
        int,
        float,
    ):  # JSON libraries disagree on larger numbers, unless a param's type fixes them.
        return bool(abs(value) <= (2**63 if len(place) == 2 and place[0] == "params" else 2**53))
    return True


def _as_value(body: Json) -> Json:
    return body.decode(errors="replace") if isinstance(body, bytes) else body


def _answer(reply: dict[str, Json]) -> ScriptedReply | HostFailure:
    if "failure" in reply:
        return HostFailure(reply["failure"])
    body = "" if reply["status"] in STATUSES_WITHOUT_BODY else reply["body"]
    return ScriptedReply(body, reply["status"], reply["headers"], "generated")
