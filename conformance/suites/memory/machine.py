"""A state machine that strings calls together, most of them close to the one before."""

from collections.abc import Callable

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from conformance.contract import Tool
from conformance.contract.model import Params
from conformance.core.cases import Case
from conformance.suites.memory.steps import FAILURES, another, failing, succeeding
from conformance.suites.properties.seeding import repeatable

_EDITIONS = range(6)


def run_machine(id: str, tools: list[Tool], put: Callable[[Case], None], seed: str, runs: int) -> None:
    with repeatable(runs, [hypothesis.Phase.generate]) as settings:
        run_state_machine_as_test(hypothesis.seed(seed)(_machine(id, tools, put)), settings=settings)


def _machine(id: str, tools: list[Tool], put: Callable[[Case], None]) -> type[RuleBasedStateMachine]:
    """The model has no state, so the machine's only state is which calls to come back to."""
    answers = st.sampled_from(_EDITIONS) | st.sampled_from(list(FAILURES))
    choices = st.sampled_from(range(64))

    class Caller(RuleBasedStateMachine):
        def __init__(self) -> None:
            super().__init__()
            self.made: list[tuple[Tool, Params]] = []

        def call(self, tool: Tool, params: Params, answer: int | str) -> None:
            self.made.append((tool, params))
            put(
                failing(id, tool, params, answer)
                if isinstance(answer, str)
                else succeeding(id, tool, params, answer)
            )

        @rule(index=st.sampled_from(range(len(tools))), with_all=st.booleans(), answer=answers)
        def call_any_tool(self, index: int, with_all: bool, answer: int | str) -> None:
            self.call(tools[index], tools[index].fullest if with_all else tools[index].smallest, answer)

        @precondition(lambda self: self.made)
        @rule(back=choices, answer=answers)
        def repeat_a_call(self, back: int, answer: int | str) -> None:
            self.call(*self.made[-1 - back % min(len(self.made), 3)], answer)

        @precondition(lambda self: self.made and self.made[-1][1])
        @rule(choice=choices, answer=answers)
        def change_one_param(self, choice: int, answer: int | str) -> None:
            tool, params = self.made[-1]
            name = list(params)[choice % len(params)]
            self.call(tool, params | {name: another(tool.fields[name])}, answer)

        @precondition(lambda self: self.made)
        @rule(choice=choices, answer=answers)
        def call_a_tool_for_the_same_thing(self, choice: int, answer: int | str) -> None:
            last, params = self.made[-1]
            nearest = sorted(
                tools, key=lambda tool: (tool is last, -len(tool.smallest.keys() & params.keys()))
            )[:8]
            tool = nearest[choice % len(nearest)]
            self.call(tool, {name: params.get(name, value) for name, value in tool.smallest.items()}, answer)

    return Caller
