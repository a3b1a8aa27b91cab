"""Compares GraphQL requests by what they ask for, whatever variables, fragments and order they use."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import graphql
from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    InlineFragmentNode,
    ObjectValueNode,
    SelectionNode,
    SelectionSetNode,
    ValueNode,
    VariableNode,
)

from conformance.core.jsonvalue import Difference, Json, differ, differences
from conformance.descriptions.graphql_api import schema_for

_MAX_TOKENS = 4_000
_MAX_SELECTIONS = 1_000


class _NotTheOperation(ValueError):
    pass


def graphql_differences(schema: str, expected: Json, sent: Json, where: str) -> Iterator[Difference]:
    try:
        wanted, meaning = meanings(schema, expected, sent)
    except _NotTheOperation as error:
        yield differ(where, "the tool's GraphQL operation", str(error))
    else:
        yield from differences(wanted, meaning, where)


def meanings(schema: str, expected: Json, sent: Json) -> tuple[Json, Json]:
    """Returns what each of two bodies asks for. Raises ValueError if the sent one is no valid operation."""
    literals: list[Json] = []
    wanted = _meaning(expected, literals.append)

    def refuse_unless_expected(literal: Json) -> None:
        if literal not in literals:
            raise _NotTheOperation("a value is written into the document, not sent as a variable")

    try:
        meaning = _meaning(sent, refuse_unless_expected)
        if error_message := _validation_error(schema, expected["query"], sent["query"]):
            raise _NotTheOperation(error_message)
    except (GraphQLError, RecursionError) as error:
        raise _NotTheOperation(error.message if isinstance(error, GraphQLError) else str(error)) from None
    return wanted, meaning


@lru_cache(maxsize=64)
def _document(text: str) -> DocumentNode:
    return graphql.parse(text, max_tokens=_MAX_TOKENS)


@lru_cache(maxsize=64)
def _validation_error(own_schema: str, expected: str, sent: str) -> str | None:
    """Returns the sent operation's first error under the GraphQL schema.

    It returns None if no schema that we have covers the expected operation, as may happen with a fork.
    """
    schema = schema_for(expected, own_schema)
    return (
        next((error.message for error in graphql.validate(schema, _document(sent))), None) if schema else None
    )


def _meaning(body: Json, on_literal: Callable[[Json], None]) -> Json:
    """Returns the operation as a tree of response keys, with each argument's value filled in."""
    if not isinstance(body, dict) or not isinstance(body.get("query"), str):
        raise _NotTheOperation("no `query` string")
    if unknown := body.keys() - {"query", "variables", "operationName"}:
        raise _NotTheOperation(f"unknown keys {sorted(unknown)}")
    document = _document(body["query"])
    operation = graphql.get_operation_ast(document, body.get("operationName"))
    given = body.get("variables") or {}
    if operation is None or not isinstance(given, dict):
        raise _NotTheOperation("no single operation with an object of variables")
    variables = {}
    for definition in operation.variable_definitions or ():
        name = definition.variable.name.value
        default = definition.default_value and graphql.value_from_ast_untyped(definition.default_value)
        variables[name] = given.get(name, default)
        if variables[name] is None and isinstance(definition.type, graphql.NonNullTypeNode):
            raise _NotTheOperation(f"no value for ${name}")
    tree: dict[str, Json] = {}
    _SelectionTreeBuilder(document, variables, on_literal).select(operation.selection_set, tree)
    return {operation.operation.value: tree}


def _defined(definitions: dict[str, Json], name: str) -> Json:
    if name not in definitions:
        raise _NotTheOperation(f"{name} is not defined")
    return definitions[name]


class _SelectionTreeBuilder:
    def __init__(
        self, document: DocumentNode, variables: dict[str, Json], on_literal: Callable[[Json], None]
    ) -> None:
        self.on_literal = on_literal
        self.variables = variables
        self.fragments = {
            node.name.value: node for node in document.definitions if isinstance(node, FragmentDefinitionNode)
        }
        self.selections = 0

    def select(self, selection_set: SelectionSetNode | None, tree: dict[str, Json]) -> None:
        for node in selection_set.selections if selection_set else ():
            self.selections += 1
            if self.selections > _MAX_SELECTIONS:
                raise _NotTheOperation(f"over {_MAX_SELECTIONS} selections")
            if not self._is_included(node):
                continue
            if isinstance(node, FragmentSpreadNode):
                self.select(_defined(self.fragments, node.name.value).selection_set, tree)
            elif isinstance(node, InlineFragmentNode):
                self.select(node.selection_set, tree)
            elif isinstance(node, FieldNode):
                self._field(node, tree)

    def _field(self, node: FieldNode, tree: dict[str, Json]) -> None:
        name = node.name.value
        # An alias renames a key of the output, so it changes the meaning.
        key = name if not node.alias or node.alias.value == name else f"{node.alias.value}: {name}"
        branch = tree.setdefault(key, {})
        for argument in node.arguments or ():
            if (value := self._value(argument.value)) is not None:
                branch[f"({argument.name.value})"] = value
        self.select(node.selection_set, branch)

    def _value(self, node: ValueNode) -> Json:
        if isinstance(node, VariableNode):
            return _defined(self.variables, node.name.value)
        if isinstance(node, ObjectValueNode):
            return {field.name.value: self._value(field.value) for field in node.fields}
        if isinstance(node, graphql.NullValueNode):
            return None
        if isinstance(node, graphql.ListValueNode):
            return [self._value(item) for item in node.values]
        self.on_literal(literal := graphql.value_from_ast_untyped(node))
        return literal

    def _is_included(self, node: SelectionNode) -> bool:
        for directive in node.directives or ():
            for argument in directive.arguments or ():
                condition = graphql.value_from_ast_untyped(argument.value, self.variables)
                if bool(condition) != (directive.name.value == "include"):
                    return False
        return True
