"""Pairwise testing: finds a few calls that cover every pair of choices for a tool's params."""

from collections.abc import Iterator
from itertools import combinations

from conformance.contract import Field, Tool
from conformance.contract.model import Params
from conformance.contract.params import validate_params
from conformance.core.jsonvalue import ABSENT, Json, dump

ParamOption = tuple[str, int]
"""The name of a param, and the index of one of its options."""


def options_of(tool: Tool) -> dict[str, list[Json]]:
    options = {name: _options(tool.fields[name]) for name in tool.maximal}
    return {name: values for name, values in options.items() if len(values) > 1}


def _options(field: Field) -> list[Json]:
    given: list[Json] = [*field.values] or ([True, False] if field.type == "boolean" else [field.sample])
    if field.required:
        return given
    empty: list[Json] = [[]] if field.type == "names" and not field.min else []
    return [ABSENT, *given, *empty, *([None] if field.sends_null else [])]


def covering_calls(tool: Tool) -> Iterator[Params]:
    """Each call starts from a pair that is not yet covered, and greedily covers as many others as it can."""
    options = options_of(tool)
    choices = [(name, index) for name, values in options.items() for index in range(len(values))]
    open_pairs = dict.fromkeys(
        frozenset(pair) for pair in combinations(choices, 2) if pair[0][0] != pair[1][0]
    )

    def params_of(row: dict[str, int]) -> Params:
        chosen = tool.smallest | {name: options[name][index] for name, index in row.items()}
        return {name: value for name, value in chosen.items() if value is not ABSENT}

    def gain(row: dict[str, int], choice: ParamOption) -> int:
        return sum(frozenset((choice, other)) in open_pairs for other in row.items())

    while open_pairs:
        start = dict(sorted(next(iter(open_pairs))))
        row = dict(start)
        for name in (name for name in options if name not in start):
            row[name] = max(range(len(options[name])), key=lambda index: gain(row, (name, index)))
        if validate_params(tool, dump(params_of(row))).errors:
            # The tool needs one of some optional params. Option 1 gives each param its first real value.
            row = dict.fromkeys(options, 1) | start
        for pair in combinations(row.items(), 2):
            open_pairs.pop(frozenset(pair), None)
        yield params_of(row)
