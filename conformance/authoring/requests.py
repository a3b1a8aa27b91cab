"""Compares one request of a tool with the REST operation at its method and path."""

import difflib
from collections.abc import Iterator
from dataclasses import replace

from conformance.authoring.mismatch import Mismatch, Place, listed
from conformance.authoring.values import AnyText, PossibleValues, value_mismatches
from conformance.contract.model import Field
from conformance.contract.requests import PLACEHOLDER, RequestTemplate, names_in
from conformance.contract.steps import Step
from conformance.core.jsonvalue import Json
from conformance.descriptions.rest import PATH_VALUE, Operation, RestApi

_A_TYPING_MISTAKE = 0.8
"""The similarity from which one word counts as a misspelling of another."""


class TemplateValues:
    """The values that a request template can hold in each of its places."""

    def __init__(self, step: Step, request: RequestTemplate) -> None:
        self.step, self.request = step, request

    def place_of(self, key: str) -> Place:
        """Returns the place in the tool's entry that states one of the request's keys."""
        step = self.step
        start = ("steps", str(step.index + 1)) if step.tool.stated_steps else ()
        for value in self.request.when.values():
            if getattr(step.entry.choices[value], key, None) is not None:
                return *start, "choices", value, key
        return *start, key

    def of(self, template: Json, key: str) -> PossibleValues:
        """Returns what a part of the template can hold. `key` names the part, such as `body`."""
        return PossibleValues.literal(self._resolved(template, self.place_of(key)), self.place_of(key))

    def _resolved(self, template: Json, place: Place) -> Json:
        if isinstance(template, dict):
            return {key: self._resolved(part, place) for key, part in template.items()}
        if isinstance(template, list):
            return [self._resolved(part, place) for part in template]
        if not names_in(template):
            return template
        whole = PLACEHOLDER.fullmatch(template)
        return self._named(whole[1], place) if whole else PossibleValues(AnyText(), place)

    def _named(self, name: str, place: Place) -> PossibleValues:
        tool, request = self.step.tool, self.request
        if name in request.when:
            return PossibleValues(request.when[name], place)
        if name not in tool.fields:
            [taken] = (step.takes[name] for step in tool.steps if name in step.takes)
            return PossibleValues(AnyText() if taken.type == "string" else Field(type="integer"), place)
        sent = PossibleValues.of_field(tool.fields[name], ("fields", name))
        # A contract cannot mark a field as required in some calls only, so such a field counts as present.
        is_conditional = len(self.step.requests) > 1 or name in (
            *tool.needs_one_of,
            *tool.logic.consumed_fields,
        )
        return replace(sent, may_lack=False) if is_conditional else sent


def paths_of(step: Step, request: RequestTemplate) -> list[str]:
    """Returns the request's path with each enum value written in, since a value may choose the operation."""
    fields = step.tool.fields
    enums = {
        name: fields[name].values for name in request.path_fields if name in fields and fields[name].values
    }
    enums |= {name: (value,) for name, value in request.when.items()}
    firsts = {name: values[0] for name, values in enums.items()}
    choices = [firsts, *(firsts | {name: value} for name, values in enums.items() for value in values[1:])]
    return [_with_values(request.path, chosen) for chosen in choices]


def _with_values(path: str, values: dict[str, str]) -> str:
    return PLACEHOLDER.sub(lambda name: values.get(name[1], name[0]), path)


def operation_at(api: RestApi, method: str, path: str) -> Operation | None:
    """Returns the operation at a method and path, or None.

    A path that fits only because a misspelt word is read as a path value has no operation.
    """
    operation = api.find(method, path)
    return None if operation is None or _swallows_a_mistake(api, operation, path) else operation


def _swallows_a_mistake(api: RestApi, operation: Operation, path: str) -> bool:
    """Whether the path fits the operation only because a misspelt word is read as a path value.

    For example, `/gists/starrd` fits `/gists/{id}`, and `/branches/{name}/protectoin` fits
    `/branches/{name}`.
    """
    for name, text in (operation.values_in(path) or {}).items():
        if PLACEHOLDER.fullmatch(text):
            continue
        start = operation.entry.path.partition(f"{{{name}}}")[0]
        rests = [
            each.entry.path[len(start) :]
            for each in api.operations.values()
            if each.entry.path.startswith(start)
        ]
        ends_in_a_word = "}/" in text and not text.endswith("}")
        if ends_in_a_word and any(rest.startswith(f"{{{name}}}/") for rest in rests):
            return True
        words = {rest.partition("/")[0] for rest in rests}
        if "{" not in text and difflib.get_close_matches(text, words - {f"{{{name}}}"}, 1, _A_TYPING_MISTAKE):
            return True
    return False


def no_such_operation(api: RestApi, method: str, path: str, place: Place) -> Mismatch:
    """Returns the mismatch for an unknown endpoint, with the path's methods or the nearest operation."""
    problem = f"GitHub has no `{method} {path}`."
    bare = PATH_VALUE.sub("{}", path)
    by_bare_path: dict[str, list[Operation]] = {}
    for operation in api.operations.values():
        by_bare_path.setdefault(PATH_VALUE.sub("{}", operation.entry.path), []).append(operation)
    if bare in by_bare_path:
        problem += f" That path takes {listed(each.entry.method for each in by_bare_path[bare])}."
    elif near := difflib.get_close_matches(bare, by_bare_path, n=1):
        best = min(by_bare_path[near[0]], key=lambda each: each.entry.method != method)
        problem += f" Did you mean `{best}`?"
    return Mismatch("endpoint", place, problem)


def template_mismatches(sent: TemplateValues, path: str, operation: Operation) -> Iterator[Mismatch]:
    """Yields the mismatches between a request template, at one of its paths, and the operation."""
    request, place = sent.request, sent.place_of("paths")
    values = operation.values_in(path) or {}
    for name, text in values.items():
        if text != f"{{{name}}}" and text.strip("{}") in values and PLACEHOLDER.fullmatch(text):
            problem = f"`{text}` stands where GitHub's path has `{{{name}}}`: `{operation.entry.path}`."
            yield Mismatch(f"path.{name}", place, problem)
    body = None if request.body is None else sent.of(request.body, "body")
    in_path = {name: replace(sent.of(text, "paths"), may_lack=False) for name, text in values.items()}
    yield from request_mismatches(
        operation, PossibleValues(in_path, place), sent.of(request.query, "query"), body
    )


def request_mismatches(
    operation: Operation, path: PossibleValues, query: PossibleValues, body: PossibleValues | None
) -> Iterator[Mismatch]:
    """Yields the mismatches between a request's path values, query and body, and the operation."""
    entry = operation.entry
    if entry.deprecated:
        advice = f" See {entry.docs}" if entry.docs else ""
        yield Mismatch("deprecated", path.place, f"GitHub has deprecated `{operation}`.{advice}")
    yield from value_mismatches(path, [operation.path_values], "path", in_url=True)
    yield from value_mismatches(query, [operation.query], "query", in_url=True)
    if body is None:
        if entry.needs_body or isinstance(entry.body, str):
            yield Mismatch("body", path.place, f"`{operation}` needs a body, and the tool sends none.")
    elif operation.body:
        yield from value_mismatches(body, [operation.body], "body", in_url=False)
    elif entry.body:
        yield Mismatch("body", body.place, f"`{operation}` takes {entry.body}, and the tool sends JSON.")
    else:
        problem = f"`{operation}` takes no body. With `sends_body: false`, fields go into the query."
        yield Mismatch("body", body.place, problem, is_minor=not body.value)
