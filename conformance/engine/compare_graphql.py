"""Compares GraphQL requests by meaning: variables, fragments and order are spelling."""

from collections.abc import Iterator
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

from conformance.jsonvalue import Difference, Json, differ, differences

# As much of GitHub's schema as the three operations touch; a test holds it against the whole.
SCHEMA_TEXT = """
type Query { repository(owner: String!, name: String!): Repository }
type Repository { pullRequest(number: Int!): PullRequest }
type PullRequest { reviewThreads(first: Int, after: String): PullRequestReviewThreadConnection! }
type PullRequestReviewThreadConnection { nodes: [PullRequestReviewThread] pageInfo: PageInfo! }
interface Node { id: ID! }
type PullRequestReviewThread implements Node { id: ID! isResolved: Boolean! }
type PageInfo { hasNextPage: Boolean! endCursor: String }
type Mutation {
  resolveReviewThread(input: ResolveReviewThreadInput!): ResolveReviewThreadPayload
  unresolveReviewThread(input: UnresolveReviewThreadInput!): UnresolveReviewThreadPayload
}
input ResolveReviewThreadInput { threadId: ID! }
input UnresolveReviewThreadInput { threadId: ID! }
type ResolveReviewThreadPayload { thread: PullRequestReviewThread }
type UnresolveReviewThreadPayload { thread: PullRequestReviewThread }
"""
_SCHEMA = graphql.build_schema(SCHEMA_TEXT)
_MAX_TOKENS = 400
_MAX_SELECTIONS = 1_000


class _NotTheOperation(Exception):
    pass


def graphql_differences(expected: Json, sent: Json, where: str) -> Iterator[Difference]:
    try:
        meaning = _meaning(sent)
    except (_NotTheOperation, GraphQLError, RecursionError) as error:
        reason = error.message if isinstance(error, GraphQLError) else str(error)
        yield differ(where, "the tool's GraphQL operation", reason)
    else:
        yield from differences(_meaning(expected), meaning, where)


def is_operation(body: Json) -> bool:
    try:
        _meaning(body)
    except (_NotTheOperation, GraphQLError, RecursionError):
        return False
    return True


@lru_cache(maxsize=64)
def _valid_document(text: str) -> DocumentNode:
    document = graphql.parse(text, max_tokens=_MAX_TOKENS)
    if errors := graphql.validate(_SCHEMA, document):
        raise errors[0]
    return document


def _meaning(body: Json) -> Json:
    """The operation as a tree of response keys, with each argument's value in place."""
    if not isinstance(body, dict) or not isinstance(body.get("query"), str):
        raise _NotTheOperation("no `query` string")
    if unknown := body.keys() - {"query", "variables", "operationName"}:
        raise _NotTheOperation(f"unknown keys {sorted(unknown)}")
    document = _valid_document(body["query"])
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
    _Reader(document, variables).select(operation.selection_set, tree)
    return {operation.operation.value: tree}


class _Reader:
    def __init__(self, document: DocumentNode, variables: dict[str, Json]) -> None:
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
                self.select(self.fragments[node.name.value].selection_set, tree)
            elif isinstance(node, InlineFragmentNode):
                self.select(node.selection_set, tree)
            elif isinstance(node, FieldNode):
                self._field(node, tree)

    def _field(self, node: FieldNode, tree: dict[str, Json]) -> None:
        name = node.name.value
        # An alias renames a key of the output, so it is meaning.
        key = name if not node.alias or node.alias.value == name else f"{node.alias.value}: {name}"
        branch = tree.setdefault(key, {})
        for argument in node.arguments or ():
            if (value := self._value(argument.value)) is not None:
                branch[f"({argument.name.value})"] = value
        self.select(node.selection_set, branch)

    def _value(self, node: ValueNode) -> Json:
        if isinstance(node, VariableNode):
            return self.variables[node.name.value]
        if isinstance(node, ObjectValueNode):
            return {field.name.value: self._value(field.value) for field in node.fields}
        if isinstance(node, graphql.NullValueNode):
            return None
        raise _NotTheOperation("a value is written into the document, not sent as a variable")

    def _is_included(self, node: SelectionNode) -> bool:
        for directive in node.directives or ():
            for argument in directive.arguments or ():
                condition = graphql.value_from_ast_untyped(argument.value, self.variables)
                if bool(condition) != (directive.name.value == "include"):
                    return False
        return True
