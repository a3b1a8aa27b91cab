"""GitHub's GraphQL schema, and the shapes of an operation's variables and reply.

graphql-core is slow to load, so other modules import this one only when they meet a GraphQL request.
"""

import gzip
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import graphql
from graphql import FieldNode, FragmentDefinitionNode, FragmentSpreadNode, GraphQLSchema, SelectionSetNode
from msgspec.structs import replace

from conformance.core.errors import CannotRun
from conformance.core.schema_shapes import shape_of
from conformance.core.shape import Parts, Shape
from conformance.descriptions import DATA

SCHEMA_FILE = DATA / "graphql.gz"
_MAX_BRANCHES = 8
"""The most types of an interface or a union that get a shape, among those with the same selected fields."""
_SCALARS = {
    "Boolean": {"type": "boolean"},
    "Int": {"type": "integer", "minimum": -(2**31), "maximum": 2**31 - 1},
    "Float": {"type": "number"},
    "DateTime": {"type": "string", "format": "date-time"},
    "GitTimestamp": {"type": "string", "format": "date-time"},
    "PreciseDateTime": {"type": "string", "format": "date-time"},
    "Date": {"type": "string", "format": "date"},
    "URI": {"type": "string", "format": "uri"},
}


@cache
def schema_of(text: str) -> GraphQLSchema:
    """Builds a schema without validating it, because GitHub's own breaks some of graphql-core's rules."""
    return graphql.build_schema(text, assume_valid=True, no_location=True)


@cache
def pinned_schema() -> GraphQLSchema:
    """Returns the copy of GitHub's schema that ships with the harness."""
    return schema_of(gzip.decompress(SCHEMA_FILE.read_bytes()).decode())


def read_schema(path: Path) -> GraphQLSchema:
    try:
        return schema_of(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise CannotRun(f"{path}: {error.strerror}") from None
    except (graphql.GraphQLError, TypeError, UnicodeError, RecursionError) as error:
        problem = str(error).partition("\n")[0]
        raise CannotRun(f"{path}: this is no GraphQL schema in UTF-8: {problem}") from None


def objections(schema: GraphQLSchema, document: str) -> list[str]:
    """Returns a document's validation errors. Each names the nearest right spelling, if there is one."""
    return [error.message for error in graphql.validate(schema, graphql.parse(document))]


def deprecations(schema: GraphQLSchema, document: str) -> list[str]:
    """Returns a message for each use of something deprecated in a document."""
    errors = graphql.validate(schema, graphql.parse(document), [graphql.NoDeprecatedCustomRule])
    return [error.message for error in errors]


@lru_cache(maxsize=256)
def schema_for(document: str, own_schema: str) -> GraphQLSchema | None:
    """Returns the schema under which a document is valid, or None if there is none.

    The contract's own schema is tried before GitHub's, which is slow to build.
    """
    for build in (partial(schema_of, own_schema), pinned_schema):
        if not objections(build(), document):
            return build()
    return None


def variables_shape(schema: GraphQLSchema, document: str) -> Shape:
    """Returns the shape of an operation's variables. The document must be valid."""
    variables = {}
    for each in _operation_in(graphql.parse(document)).variable_definitions or ():
        shape = _input_shape(graphql.type_from_ast(schema, each.type))
        variables[each.variable.name.value] = replace(
            shape, optional=shape.nullable or bool(each.default_value)
        )
    return Shape.of_fields(variables)


def reply_shape(schema: GraphQLSchema, document: str) -> Shape:
    """Returns the shape of a reply without errors. The document must be valid."""
    parsed = graphql.parse(document)
    operation = _operation_in(parsed)
    fragments = {
        each.name.value: each for each in parsed.definitions if isinstance(each, FragmentDefinitionNode)
    }
    root = schema.get_root_type(operation.operation)
    return Shape.of_fields({"data": _Selector(schema, fragments).of_object(root, [operation.selection_set])})


def _operation_in(document: graphql.DocumentNode) -> graphql.OperationDefinitionNode:
    operation = graphql.get_operation_ast(document)
    assert operation, "the loader refuses a document that has not exactly one operation"
    return operation


def _leaf_shape(kind: Any) -> Shape:
    if graphql.is_enum_type(kind):
        return shape_of({"type": "string", "enum": list(kind.values)})
    return shape_of(_SCALARS.get(kind.name, {"type": "string"}))


def _input_shape(kind: Any) -> Shape:
    inner: Any = graphql.get_nullable_type(kind)

    def read_fields() -> Parts:
        return Parts({
            name: replace(_input_shape(each.type), optional=not graphql.is_required_input_field(each))
            for name, each in inner.fields.items()
        })  # fmt: skip

    if graphql.is_list_type(inner):
        # GraphQL takes a single value for a list of one.
        item = replace(_input_shape(inner.of_type), nullable=False)
        shape = Shape.of_branches([Shape.of_items(item), item])
    elif graphql.is_input_object_type(inner):
        shape = Shape("object", inner.name, read_parts=read_fields)
    elif inner.name == "ID":
        shape = shape_of({"anyOf": [{"type": "string"}, {"type": "integer"}]})
    else:
        shape = _leaf_shape(inner)
    return replace(shape, nullable=inner is kind)


class _Selector:
    """Builds the shape of what a document's selection sets select."""

    def __init__(self, schema: GraphQLSchema, fragments: dict[str, FragmentDefinitionNode]) -> None:
        self._schema = schema
        self._fragments = fragments

    def of_object(self, kind: Any, selections: Sequence[SelectionSetNode]) -> Shape:
        by_key = defaultdict(list)
        for node in self._fields_of(kind, selections):
            by_key[(node.alias or node.name).value].append(node)
        fields = {}
        for key, nodes in by_key.items():
            if (name := nodes[0].name.value) == "__typename":
                shape = shape_of({"type": "string", "enum": [kind.name]})
            else:
                inner = [node.selection_set for node in nodes if node.selection_set]
                shape = self._of_type(self._schema.get_field(kind, name).type, inner)  # type: ignore[union-attr]
            # The only directives that a field can have are @skip and @include.
            fields[key] = replace(shape, optional=all(node.directives for node in nodes))
        return Shape.of_fields(fields, kind.name)

    def _of_type(self, kind: Any, selections: Sequence[SelectionSetNode]) -> Shape:
        inner: Any = graphql.get_nullable_type(kind)
        if graphql.is_list_type(inner):
            shape = Shape.of_items(self._of_type(inner.of_type, selections))
        elif graphql.is_abstract_type(inner):
            shape = Shape.of_branches(self._branches(inner, selections), inner.name)
        else:
            shape = self.of_object(inner, selections) if selections else _leaf_shape(inner)
        return replace(shape, nullable=inner is kind)

    def _branches(self, kind: Any, selections: Sequence[SelectionSetNode]) -> Iterator[Shape]:
        """Yields shapes for the types of an interface or a union, with the most selected fields first."""
        alike = defaultdict(list)
        for each in self._schema.get_possible_types(kind):
            alike[tuple(self._fields_of(each, selections))].append(each)
        for nodes in sorted(alike, key=len, reverse=True):
            shows_its_type = any(node.name.value == "__typename" for node in nodes)
            for each in alike[nodes][: _MAX_BRANCHES if shows_its_type else 1]:
                yield self.of_object(each, selections)

    def _fields_of(self, kind: Any, selections: Sequence[SelectionSetNode]) -> Iterator[FieldNode]:
        """Yields the fields that are selected on an object of this type, through any fragments."""
        node: Any
        for node in (node for each in selections for node in each.selections):
            if isinstance(node, FieldNode):
                yield node
                continue
            fragment = self._fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
            condition = fragment.type_condition and self._schema.get_type(fragment.type_condition.name.value)
            if not condition or graphql.is_type_sub_type_of(self._schema, kind, condition):
                yield from self._fields_of(kind, [fragment.selection_set])
