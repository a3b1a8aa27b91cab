"""Finds out which tools one of the two guests declares, and tries calls that are built from its schemas."""

import time
from contextlib import suppress

from msgspec.structs import replace

from conformance.app.diff.change import accepts, has_no_outcome, works
from conformance.app.diff.declared import Declaration, declarations
from conformance.contract.fixtures import json_reply
from conformance.contract.model import Contract, Params, Tool
from conformance.contract.params import context_for
from conformance.contract.stock import stock_case
from conformance.core.cases import Case, ExpectedFailure
from conformance.core.errors import ImplementationFault
from conformance.core.guest import description_of
from conformance.core.jsonvalue import dump
from conformance.core.messages import Description, Failure
from conformance.engine.give_up import GiveUpPolicy, Responsiveness
from conformance.engine.judge import Observation
from conformance.engine.session import GuestSession

_ANY_REPLY = json_reply({"id": 7, "name": "an example"})


def probe(contract: Contract, name: str, params: Params) -> Case:
    """Builds a case whose outcome is only shown and never judged, so the contract need not know its tool."""
    if tool := contract.tools.get(name):
        return replace(stock_case(f"declared/{name}", tool, params), twin=None)
    unknown, answers = ExpectedFailure(()), (_ANY_REPLY,) * 2
    text, context = dump(params), context_for(name)
    return Case(f"declared/{name}", name, text, context, (), unknown, contract.api, spare_answers=answers)


class ComparedGuest:
    """One of the two guests, with the schema that it declares for each of its tools."""

    def __init__(self, contract: Contract, session: GuestSession, timeout: float) -> None:
        self._contract = contract
        self._session = session
        self._timeout = timeout
        self._policy = GiveUpPolicy()
        self.gave_up = False
        self.working_tools: set[str | None] = set()
        """The tools that accepted and finished a call that was built from the schemas."""
        self._examples = {
            name: field.sample
            for tool in reversed(contract.tools.values())
            for name, field in tool.fields.items()
        }
        self._unknown_tool_codes: set[str | None] = {contract.api.unknown_tool_code}
        if isinstance(rejection := self._ask("no_such_tool", {}).outcome, Failure):
            self._unknown_tool_codes |= {rejection.code} - {"invalid_parameters"}
        self.description: Description | None = None
        with suppress(ImplementationFault):
            self.description = description_of(session.guest)
        self.declared: dict[str, Declaration] = {}
        self.unnamed = declarations(self.description.schema) if self.description else []
        """The schemas that no tool could be found for."""
        self._match_schemas_to_tools()

    @property
    def has_schemas(self) -> bool:
        return bool(self.declared or self.unnamed)

    def observe(self, case: Case) -> Observation:
        """Makes a call that was built from the schemas, unless the guest has crashed or hung too often."""
        if reason := self._policy.reason_to_stop() or self._policy.reason_to_skip(case.tool):
            self.gave_up = True
            return Observation([], ImplementationFault(f"not asked, because {reason}"))
        began = time.monotonic()
        seen = self._session.observe(case)
        if works(seen):
            self.working_tools.add(case.tool)
        if has_no_outcome(seen):
            hung = time.monotonic() - began >= self._timeout
            self._policy.note(case.tool, Responsiveness.HUNG if hung else Responsiveness.CRASHED)
        else:
            self._policy.note(case.tool, Responsiveness.ANSWERED)
        return seen

    def lacks_tool(self, seen: Observation) -> bool:
        return isinstance(seen.outcome, Failure) and seen.outcome.code in self._unknown_tool_codes

    def call(self, name: str, with_param: tuple[str, ...] = (), by: Declaration | None = None) -> Params:
        """Returns the fewest params that this guest should accept, plus `with_param`."""
        tool, declared = self._contract.tools.get(name), by or self.declared.get(name)
        samples = {key: field.sample for key, field in tool.fields.items()} if tool else {}
        samples |= {alias: samples[key] for alias, key in tool.aliases.items()} if tool else {}
        params = dict(tool.smallest) if tool else {}
        if declared:
            params = {key: value for key, value in params.items() if key in declared.names}
            params |= declared.call(self._examples | samples, with_param)
        if tool and with_param and with_param[0] not in params and with_param[0] in samples:
            params.pop(tool.aliases.get(with_param[0], ""), None)
            params[with_param[0]] = samples[with_param[0]]
        return params

    def _ask(self, name: str, params: Params) -> Observation:
        return self.observe(probe(self._contract, name, params))

    def _has_tool(self, name: str, params: Params) -> bool:
        return not self.lacks_tool(self._ask(name, params))

    def _match_schemas_to_tools(self) -> None:
        """Finds the tool of each schema, by its title or else by trying which tool behaves as it says."""
        titles = [each.name for each in self.unnamed]
        for each in list(self.unnamed):
            if each.name and titles.count(each.name) == 1 and self._is_tool(each.name):
                self._assign(each.name, each)
        tools = self._contract.tools.values()
        usual = [set(tool.fields) for tool in tools]
        for each in sorted(self.unnamed, key=lambda each: each.names in usual):
            nearest = sorted(tools, key=lambda tool: len(tool.fields.keys() ^ each.names))
            free = (tool for tool in nearest if tool.name not in self.declared)
            if name := next((tool.name for tool in free if self._behaves_as_declared(tool, each)), None):
                self._assign(name, each)
            elif each.name and each.name not in self.declared:
                self._assign(each.name, each)

    def _assign(self, name: str, declaration: Declaration) -> None:
        self.declared[name] = declaration
        self.unnamed.remove(declaration)

    def _is_tool(self, name: str) -> bool:
        return name in self._contract.tools or self._has_tool(name, {})

    def _behaves_as_declared(self, tool: Tool, declaration: Declaration) -> bool:
        def takes(name: str) -> bool:
            return accepts(self._ask(tool.name, self.call(tool.name, (name,), declaration)))

        if tool.fields.keys() == declaration.names:
            return self._has_tool(tool.name, tool.smallest)
        required = {name for name, field in tool.fields.items() if field.required}
        return (
            required <= declaration.names
            and accepts(self._ask(tool.name, self.call(tool.name, by=declaration)))
            and all(map(takes, declaration.names - tool.fields.keys()))
            and not any(map(takes, tool.maximal.keys() - declaration.names))
        )
