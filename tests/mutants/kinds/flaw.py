"""A generated fault, and the places in a tool's params where one can sit."""

import json
from dataclasses import dataclass, field

from conformance.contract.stock import stock_case
from conformance.suites.cases.slots import Slot
from tests.built_in import predict, slots_of, stock_answers
from tests.mutants.wrappers import DROP, EACH, LATER, When, edit_at, failure, on


@dataclass(frozen=True)
class Flaw:
    kind: str
    name: str
    behave: object
    witnesses: object
    """Gives cases, made for this flaw, on one of which it must break a MUST to count as a fault."""
    place: str = ""
    of_answers: bool = False
    """It depends on the provider's answers alone, so one check for each distinct answer will do."""
    memory: dict | None = field(default=None, compare=False)
    """What it keeps between calls. Such a flaw meets the checks in their own order."""


def refuse(call):
    return failure("invalid_parameters")


def calls(tool, *params):
    return lambda: [stock_case("witness", tool, each) for each in params]


def answered(tool, answer, params=None):
    """Witnesses in which each request of a call in turn gets this answer."""

    def case(turn):
        count = iter(range(99))
        usual = stock_answers(tool)
        return predict(
            "witness",
            tool.name,
            params or tool.smallest,
            lambda request: answer if next(count) == turn else usual(request),
        )

    return lambda: [case(turn) for turn in range(2 if tool.name == "create_branch" else 1)]


@dataclass(frozen=True)
class Place:
    slot: Slot

    @property
    def path(self):
        parts = [{"first": EACH, "last": LATER}.get(part, part) for part in self.slot.name.split(".")[1:]]
        inner = [part for part in parts if part not in ("left", "right", "beside-owner")]
        return ".".join([self.slot.name.partition(".")[0], *inner])

    def within(self, edit):
        """`edit`, for the whole value at `path`, of which the slot may be one half."""
        half = {"left": 0, "right": 2}.get(self.slot.name.rpartition(".")[2])
        if half is None:
            return edit

        def edit_half(text):
            parts = list(text.partition("/"))
            parts[half] = edit(parts[half]) if parts[1] else parts[half]
            return DROP if DROP in parts else "".join(parts)

        return on(str, edit_half)

    def holds(self, test, *, valid):
        """Picks the accepted, or the rejected, calls whose value here passes `test`."""
        path, mark = self.path, self.within(lambda value: DROP if test(value) else value)
        return lambda call: edit_at(call.values, path, mark) is not call.values and call.is_valid == valid

    def flaw(self, kind, name, behave, *values):
        tool = self.slot.tool

        def witnesses():
            # As text, since the harness's own encoder will not write a lone surrogate.
            texts = (json.dumps(self.slot.place(value)) for value in values)
            return (predict("witness", tool, text, stock_answers(tool)) for text in texts)

        return Flaw(kind, name, behave, witnesses, self.slot.name)

    def edits(self, how, kind, name, edit, *values):
        return self.flaw(kind, name, how(self.path, self.within(edit)), *values)

    def refuses(self, kind, name, test, *values):
        return self.flaw(kind, name, When(self.holds(test, valid=True), refuse), *values)


def places(tool, *types):
    return [Place(slot) for slot in slots_of(tool) if not types or slot.field.type in types]
