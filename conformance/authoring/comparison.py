"""Compares each tool of a contract with GitHub's descriptions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from conformance.authoring.mismatch import Mismatch, Place, listed
from conformance.authoring.replies import reply_mismatches
from conformance.authoring.requests import (
    TemplateValues,
    no_such_operation,
    operation_at,
    paths_of,
    template_mismatches,
)
from conformance.authoring.values import value_mismatches
from conformance.contract.loading import BUILT_IN_FILE, built_in
from conformance.contract.model import Contract, Tool
from conformance.contract.steps import Step
from conformance.core.documents import line_of, read_document
from conformance.core.jsonvalue import Json
from conformance.descriptions.rest import VERSION_HEADER, RestDescription, pinned

if TYPE_CHECKING:
    from graphql import GraphQLSchema

API_VERSION = "api_version"
_STOPS_THE_COMPARISON = ("endpoint", "graphql")


class Comparison(NamedTuple):
    """The result of comparing one tool with the descriptions."""

    mismatches: list[Mismatch]
    """The mismatches that the contract should declare under `differences`, and does not."""
    needless: list[str]
    """The subjects under `differences` in which nothing differs."""
    unchecked: list[str]
    """Why some or all of the tool's requests could not be compared."""


@dataclass
class Descriptions:
    """The REST and GraphQL descriptions that tools are compared with. By default, those that ship."""

    rest: RestDescription = field(default_factory=pinned)
    graphql_schema: "GraphQLSchema | None" = None

    def compare(self, tool: Tool) -> Comparison:
        found = list(dict.fromkeys(self.mismatches_of(tool)))
        stated = tool.differences
        unstated = [each for each in found if not each.is_minor and not any(map(each.is_stated_as, stated))]
        needless = [key for key in stated if not any(each.is_stated_as(key) for each in found)]
        unchecked = [step.external for step in tool.steps if step.external]
        unchecked += [stated[key] for key in _STOPS_THE_COMPARISON if key in stated and key not in needless]
        return Comparison(unstated, needless, list(dict.fromkeys(unchecked)))

    def mismatches_of(self, tool: Tool) -> Iterator[Mismatch]:
        """Yields every mismatch of a tool, including the minor ones and those that the contract declares."""
        steps = [step for step in tool.steps if not step.external]
        rest, version = self.rest, tool.api.headers.get(VERSION_HEADER)
        if steps and version is not None and version not in rest.api_versions:
            problem = f"`{version}` is no API version in {rest.name}. It has {listed(rest.api_versions)}."
            yield Mismatch(API_VERSION, ("headers",), problem)
        for step in steps:
            yield from self._of_graphql(step) if step.graphql else self._of_rest(step, rest)

    def _of_rest(self, step: Step, rest: RestDescription) -> Iterator[Mismatch]:
        api = rest.for_headers(step.tool.api.headers)
        for request in step.requests:
            sent = TemplateValues(step, request)
            for path in paths_of(step, request):
                if operation := operation_at(api, request.method, path):
                    yield from template_mismatches(sent, path, operation)
                    yield from reply_mismatches(
                        step, list(operation.replies.values()), sent.place_of("takes")
                    )
                    if operation.replies_with_text and step.is_last and not step.is_text:
                        yield Mismatch(
                            "reply", ("reply",), "GitHub's reply is not JSON. Write `reply: text`."
                        )
                else:
                    yield no_such_operation(api, request.method, path, sent.place_of("paths"))

    def _of_graphql(self, step: Step) -> Iterator[Mismatch]:
        from conformance.descriptions import graphql_api

        schema, document = self.graphql_schema or graphql_api.pinned_schema(), step.graphql or ""
        [sent] = (TemplateValues(step, request) for request in step.requests)
        place = sent.place_of("graphql")
        if objections := graphql_api.objections(schema, document):
            yield from (Mismatch("graphql", place, problem) for problem in objections)
            return
        yield from (
            Mismatch("deprecated", place, each) for each in graphql_api.deprecations(schema, document)
        )
        variables = [graphql_api.variables_shape(schema, document)]
        yield from value_mismatches(sent.of(sent.request.body, "body"), variables, "variables", in_url=False)
        yield from reply_mismatches(step, [graphql_api.reply_shape(schema, document)], sent.place_of("takes"))


class SourceLocator:
    """Finds the file, the line and the place that state a part of a tool."""

    def __init__(self, contract: Contract) -> None:
        self._files = [*map(Path, reversed(contract.files)), BUILT_IN_FILE]

    @cached_property
    def _documents(self) -> dict[Path, Json]:
        return {file: read_document(file, object) for file in self._files}

    def where(self, tool: Tool, mismatch: Mismatch) -> str:
        """Returns the file, the line and the keys at which the user should mend a mismatch."""
        places = [("tools", name, *mismatch.place) for name in dict.fromkeys((tool.name, tool.canonical))]
        if mismatch.place[:1] == ("fields",):
            places += [("groups", group, *mismatch.place[1:]) for group in tool.groups]
            places += [("tools", tool.name, "groups")] * (tool.name not in built_in().tools)
        if mismatch.subject == API_VERSION and VERSION_HEADER not in map(str.lower, tool.headers):
            places = [mismatch.place]

        def rank(file: Path, place: Place) -> tuple[bool, bool, int]:
            """Ranks the user's own file first, even where the built-in one states the value."""
            depth = self._depth(file, place)
            is_whole, names_the_tool = depth == len(place), place[0] == "tools" and depth >= 2
            return file != BUILT_IN_FILE and (is_whole or names_the_tool), is_whole, depth

        file, place = max(product(self._files, places), key=lambda each: rank(*each))
        place = place[: self._depth(file, place)]
        line = line_of(file, place)
        return f"{file}{f', line {line}' if line else ''}: {'.'.join(place)}"

    def _depth(self, file: Path, place: Place) -> int:
        """Returns how many of the place's keys the file has. A list's items are numbered from 1."""
        held = self._documents[file]
        for depth, key in enumerate(place):
            if isinstance(held, list):
                held = {str(number): item for number, item in enumerate(held, 1)}
            if not isinstance(held, dict) or key not in held:
                return depth
            held = held[key]
        return len(place)


def unchecked_tools(contract: Contract) -> dict[str, str]:
    """Returns the tools with a request that the contract exempts from the comparison, with the reasons."""
    stating = contract.having(
        lambda tool: (
            any(step.external for step in tool.steps) or tool.differences.keys() & _STOPS_THE_COMPARISON
        )
    )
    reasons = {tool.name: Descriptions().compare(tool).unchecked for tool in stating}
    return {name: "; ".join(each) for name, each in reasons.items() if each}


def changed_tools(contract: Contract) -> list[Tool]:
    """Returns the tools that the user's files add or change. A new API version changes them all."""
    before, after = built_in().document()["tools"], contract.document()["tools"]
    versions = {each.api.headers.get(VERSION_HEADER) for each in (built_in(), contract)}
    return contract.having(
        lambda tool: tool.steps and (len(versions) > 1 or before.get(tool.name) != after[tool.name])
    )


def needless_differences(compared: dict[Tool, Comparison]) -> Iterator[tuple[Tool, str]]:
    """Yields each tool and key of `differences` that a user's file declares though nothing differs.

    A difference at the top of a file is needed as long as it holds for one tool.
    """
    inherited = {pair for tool in built_in().tools.values() for pair in tool.differences.items()}
    needed = {
        pair
        for tool in compared
        for pair in tool.differences.items()
        if pair[0] not in compared[tool].needless
    }
    for tool, comparison in compared.items():
        yield from (
            (tool, key)
            for key in comparison.needless
            if (key, tool.differences[key]) not in inherited | needed
        )
