"""Decides whether some valid call of a tool makes a given request."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from conformance.contract.model import Tool
from conformance.contract.params import validate_params
from conformance.contract.requests import PLACEHOLDER, RequestTemplate, as_text, names_in
from conformance.contract.requirements import REQUIREMENTS
from conformance.contract.steps import Step
from conformance.core.cases import GRAPHQL_PATH
from conformance.core.jsonvalue import ABSENT, Json, differences, dump, show
from conformance.core.parsed_request import ParsedRequest
from conformance.suites.recordings.endpoints import Endpoint, endpoints_of_tool, from_sent, from_text, locate


class _NotAllowed(Exception):
    pass


class StepMatch(NamedTuple):
    """A request template of a tool that has the same method and path as a request that was sent."""

    step: Step
    template: RequestTemplate
    refusal: str | None
    """Why this step cannot make the request, or None if it can."""


def step_matches(tool: Tool, sent: ParsedRequest) -> Iterator[StepMatch]:
    """Yields a match for each of the tool's request templates that has this method and path."""
    for step, template, from_path in _candidates(tool, sent):
        try:
            _ParamRecovery(tool, template, from_path).read(sent)
        except _NotAllowed as reason:
            yield StepMatch(step, template, str(reason))
        else:
            yield StepMatch(step, template, None)


def _candidates(tool: Tool, sent: ParsedRequest) -> Iterator[tuple[Step, RequestTemplate, dict[str, Json]]]:
    if (sent.method, sent.address) == ("POST", tool.api.url_of(GRAPHQL_PATH)):
        yield from ((step, step.requests[0], {}) for step in tool.steps if step.graphql)
    elif sent.address.startswith(f"{tool.api.root}/"):
        for endpoint in _endpoints(tool):
            for location in locate([endpoint], sent.method, sent.address.removeprefix(tool.api.root)):
                if location.repository_id is None:
                    yield endpoint.step, endpoint.request, location.params


@cache
def _endpoints(tool: Tool) -> list[Endpoint]:
    return list(endpoints_of_tool(tool))


class _ParamRecovery:
    """Works out from a request which params the call had, and checks that those are valid."""

    def __init__(self, tool: Tool, template: RequestTemplate, from_path: dict[str, Json]) -> None:
        self._tool, self._template = tool, template
        # This request does not show the params that only other steps send, so those get example values.
        examples = tool.params_for(template)
        self._params = {name: examples[name] for name in examples.keys() - template.names} | from_path

    def read(self, sent: ParsedRequest) -> None:
        template, version = self._template, self._tool.api.headers.get("x-github-api-version")
        if version and sent.headers.get("x-github-api-version", version) != version:
            raise _NotAllowed(f"the contract's API version is {version}")
        if len(sent.pairs) != len(sent.query):
            raise _NotAllowed("the query repeats a name")
        self._match(template.query, dict(sent.pairs), "query")
        if template.graphql:
            self._match_graphql(sent.json)
        elif template.body is not None:
            self._match(template.body, sent.json if sent.text else {}, "body")
        elif sent.text:
            raise _NotAllowed("the request may have no body")
        if errors := validate_params(self._tool, dump(self._params)).errors:
            raise _NotAllowed(
                f"the params would be {show(self._params)}. {REQUIREMENTS[errors[0].requirement].text}"
            )

    def _match_graphql(self, body: Json) -> None:
        from conformance.engine.compare_graphql import meanings

        expected = {"query": self._template.graphql, "variables": self._template.body}
        try:
            self._match(*meanings(self._tool.api.graphql_schema, expected, body), "body")
        except ValueError as error:
            raise _NotAllowed(str(error)) from None

    def _match(self, template: Json, sent: Json, where: str) -> None:
        names, is_text = names_in(template), where.startswith("query")
        if isinstance(template, dict) and (isinstance(sent, dict) or (template and sent is ABSENT)):
            given: Json = {} if sent is ABSENT else sent
            for key in given.keys() - template.keys():
                raise _NotAllowed(f"it has no {where}.{key}")
            for key, part in template.items():
                self._match(part, given.get(key, ABSENT), f"{where}.{key}")
        elif sent is ABSENT:
            fields = self._tool.fields
            if all(name not in fields or fields[name].required for name in names):
                raise _NotAllowed(f"{where} is missing")
        elif isinstance(template, list) and isinstance(sent, list) and len(sent) <= len(template):
            for index, part in enumerate(template):
                self._match(part, sent[index] if index < len(sent) else ABSENT, f"{where}[{index}]")
        elif isinstance(template, str) and PLACEHOLDER.fullmatch(template):
            self._recover_param(names[0], sent, where, is_text)
        elif isinstance(template, str) and names:
            pattern = ".*".join(map(re.escape, PLACEHOLDER.split(template)[::2]))
            if not (isinstance(sent, str) and re.fullmatch(pattern, sent, re.DOTALL)):
                raise _NotAllowed(f"{where} must have the form {show(template)}")
            self._params = {
                name: self._tool.fields[name].sample for name in names if name in self._tool.fields
            } | self._params
        elif any(differences(as_text(template) if is_text else template, sent, where)):
            raise _NotAllowed(f"{where} must be {show(template)}")

    def _recover_param(self, name: str, sent: Json, where: str, is_text: bool) -> None:
        if (field := self._tool.fields.get(name)) is None:
            return  # The value comes from an earlier reply.
        if sent is None and not field.sends_null:
            raise _NotAllowed(f"{where} may not be null")
        param = self._params[name] = from_text(field, sent) if is_text else from_sent(field, sent)
        if validate_params(self._tool, dump(self._tool.params_for(self._template) | {name: param})).errors:
            return  # `read` gives the reason.
        # Recovery drops what no param can hold, so check that the param gives the same value back.
        again = as_text(field.as_sent(param)) if is_text else field.as_sent(param)
        for difference in differences(again, sent, where):
            raise _NotAllowed(f"{difference.where} cannot be {difference.actual}")
