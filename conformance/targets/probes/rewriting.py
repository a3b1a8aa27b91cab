"""Adds probes to a module's syntax tree. The code keeps its meaning and its line numbers.

if repo == "old":            if (OPERAND(site, repo) == OPERAND(site, "old")) if WATCHING else repo == "old":
    ...                          HIT("module 2 1 0"); ...
                             else: HIT("module 0 1 1")
"""

import ast
from collections import Counter
from collections.abc import Iterator
from copy import copy
from itertools import pairwise
from typing import Final, TypeVar

from conformance.core.feedback import NEITHER, OTHER, SUBJECT, Probe
from conformance.targets.probes.operands import FUNCTIONS, METHODS

VERSION: Final = 2
"""Raise this with any change to the rewritten code, since that code is cached."""

HIT: Final = "_ghconform_hit"
WATCHING: Final = "_ghconform_watching"
OPERAND: Final = "_ghconform_operand"
PROBES: Final = "_ghconform_probes"
"""These four names are put among the built-ins, so that the module's own names stay as they are."""

_NEVER_RUN: Final = ("TYPE_CHECKING", "typing.TYPE_CHECKING", "__name__ == '__main__'")
_LEFT_ALONE: Final = ("annotation", "returns", "pattern", "type_params")
"""These fields hold expressions that may be kept as text, or whose form the grammar fixes."""
_LEAVES: Final = (ast.Name, ast.Constant)

Node = TypeVar("Node", bound=ast.AST)


def with_probes(tree: ast.Module, module: str) -> ast.Module:
    """The module announces all its probes as it starts, so a cached copy of its code needs no table."""
    rewriter = _Rewriter(module)
    body = rewriter.block(tree.body)
    at = next((at for at, each in enumerate(body) if not _must_lead(each)), len(body))
    where = body[at] if body[at:] else ast.Pass(lineno=1, col_offset=0, end_lineno=1, end_col_offset=0)
    listed = _at(where, ast.Constant("\n".join(rewriter.probes)))
    body.insert(at, _at(where, ast.Expr(_call(PROBES, where, _at(where, ast.Constant(module)), listed))))
    return ast.Module(body, [])


class _Rewriter:
    """It changes statements in place, and copies expressions, since one may be needed in two forms."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._arms: Counter[int] = Counter()
        self._is_in_function = False
        self.probes: dict[str, None] = {}

    def block(self, statements: list[ast.stmt], arm_of: ast.AST | None = None) -> list[ast.stmt]:
        """A branch shares its probe with its first statement."""
        block: list[ast.stmt] = []
        if arm_of and (not statements or _does_not_count(statements[0])):
            block.append(_at(arm_of, ast.Expr(self._hit(arm_of, 0, arm_of))))
        for statement in statements:
            if not _does_not_count(statement):
                hit = self._hit(statement, statement.lineno, None if block else arm_of)
                block.append(_at(statement, ast.Expr(hit)))
                self._rewrite(statement)
            block.append(statement)
        return block

    def _hit(self, where: ast.AST, line: int, arm_of: ast.AST | None) -> ast.expr:
        probe = Probe(self._module, line)
        if arm_of:
            decision = getattr(arm_of, "lineno", 0)
            probe = Probe(self._module, line, decision, self._arms[decision])
            self._arms[decision] += 1
        self.probes[text := probe.encoded()] = None
        return _call(HIT, where, _at(where, ast.Constant(text)))

    def _rewrite(self, node: ast.AST, owner: ast.AST | None = None) -> None:
        """Rewrites a statement, or the handler or case of the statement `owner`."""
        if isinstance(node, ast.Match) and not _matches_anything(node.cases[-1]):
            node.cases.append(ast.match_case(_at(node, ast.MatchAs()), None, []))
        forks = isinstance(node, ast.If | ast.For | ast.AsyncFor) or (
            isinstance(node, ast.While) and not isinstance(node.test, ast.Constant)
        )
        was_in_function = self._is_in_function
        self._is_in_function |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        for name, held in ast.iter_fields(node):
            if name in ("body", "orelse", "finalbody"):
                setattr(node, name, self.block(held, node if forks else owner))
            elif name in ("handlers", "cases"):
                for each in held:
                    self._rewrite(each, node)
            elif name not in _LEFT_ALONE:
                setattr(node, name, self._field(held))
        if isinstance(node, ast.Match) and self._is_in_function:
            cases = [_template(each) for case in node.cases for each in _alternatives(case.pattern)]
            method = _at(
                node, ast.Attribute(self._operand(node.subject, node.subject, OTHER), "matched", ast.Load())
            )
            watched = _at(node, ast.Call(method, cases, []))
            node.subject = _at(node, ast.IfExp(_name(WATCHING, node), watched, node.subject))
        self._is_in_function = was_in_function

    def _field(self, held: object) -> object:
        if isinstance(held, list):
            return [self._field(each) for each in held]
        if not isinstance(held, ast.AST) or isinstance(held, _LEAVES) or not held._fields:
            return held
        self._add_branches(held)
        return self._watched(held, self._is_in_function, False)

    def _add_branches(self, tree: ast.AST) -> None:
        """Gives probes to the conditional expressions and the filters of comprehensions."""
        for node in list(ast.walk(tree)):
            if isinstance(node, ast.IfExp):
                node.body, node.orelse = (self._after_hit(node, each) for each in (node.body, node.orelse))
            elif isinstance(node, ast.comprehension):
                node.ifs = [
                    _at(test, ast.IfExp(test, *(self._after_hit(test, _at(test, each)) for each in outcomes)))
                    for test in node.ifs
                    for outcomes in [(ast.Constant(True), ast.Constant(False))]
                ]

    def _after_hit(self, decision: ast.expr, value: ast.expr) -> ast.expr:
        return _at(value, ast.BoolOp(ast.Or(), [self._hit(value, 0, decision), value]))

    def _watched(self, node: Node, may_watch: bool, is_watching: bool) -> Node:
        """A copy in which each test runs on operands that report it, whenever feedback is on."""
        if isinstance(node, _LEAVES) or not node._fields:
            return node
        may_watch |= isinstance(node, ast.Lambda)
        is_test = may_watch and _is_test(node)
        new = copy(node)
        for name, held in ast.iter_fields(node):
            if isinstance(held, ast.AST) and name not in _LEFT_ALONE:
                setattr(new, name, self._watched(held, may_watch, is_watching or is_test))
            elif isinstance(held, list):
                items = [
                    self._watched(each, may_watch, is_watching or is_test)
                    if isinstance(each, ast.AST)
                    else each
                    for each in held
                ]
                setattr(new, name, items)
        if not is_test:
            return new
        assert isinstance(node, ast.expr)
        assert isinstance(new, ast.expr)
        self._wrap_operands(new, node)
        return new if is_watching else _at(node, ast.IfExp(_name(WATCHING, node), new, node))  # type: ignore[return-value]

    def _wrap_operands(self, test: ast.expr, original: ast.expr) -> None:
        match test:
            case ast.Compare():
                pairs = list(pairwise([test.left, *test.comparators]))
                test.left = self._operand(test.left, original)
                test.comparators = [
                    self._operand(right, original, _constant_side(left, right), number)
                    for number, (left, right) in enumerate(pairs)
                ]
            case ast.BinOp():
                test.left = self._operand(test.left, original, _constant_side(test.left, test.right))
            case ast.Subscript():
                test.value = self._operand(test.value, original, _constant_side(test.slice, test.value))
            case ast.Call(func=ast.Attribute() as method):
                side = (
                    _constant_side(test.args[0], method.value)
                    if method.attr == "get" and test.args
                    else NEITHER
                )
                operand = self._operand(method.value, original, side)
                getter = _at(method, ast.Attribute(operand, "method", ast.Load()))
                test.func = _at(method, ast.Call(getter, [_at(method, ast.Constant(method.attr))], []))
            case ast.Call():
                test.func = self._operand(test.func, original)

    def _operand(self, value: ast.expr, test: ast.expr, side: str = NEITHER, number: int = 0) -> ast.expr:
        place = f"{side}{self._module}:{test.lineno}:{test.col_offset}:{test.end_col_offset}:{number}"
        site = " ".join([place, *dict.fromkeys(_names_in(test))])
        return _call(OPERAND, value, _at(value, ast.Constant(site)), value)


def _constant_side(subject: ast.expr, other: ast.expr) -> str:
    return OTHER if _is_constant(other) else SUBJECT if _is_constant(subject) else NEITHER


def _is_constant(node: ast.expr) -> bool:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name.isupper()
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            return all(map(_is_constant, items))
        case ast.BinOp(left=left) | ast.UnaryOp(operand=left):
            return _is_constant(left)
    return isinstance(node, ast.Constant)


def _is_test(node: ast.AST) -> bool:
    match node:
        case ast.Compare(ops=operators):
            return not any(isinstance(each, ast.Is | ast.IsNot) for each in operators)
        case ast.BinOp(op=ast.Mod() | ast.BitAnd()) | ast.Subscript(ctx=ast.Load()):
            return True
        case ast.Call(func=ast.Attribute(attr=name)):
            return name in METHODS
        case ast.Call(func=ast.Name(id=name)):
            return name in FUNCTIONS
    return False


def _names_in(test: ast.AST) -> Iterator[str]:
    """The variables, attributes and constant keys that an expression mentions."""
    for node in ast.walk(test):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name):
                yield name
            case (
                ast.Subscript(slice=ast.Constant(value=str(key)))
                | ast.Call(func=ast.Attribute(attr="get" | "getenv"), args=[ast.Constant(value=str(key)), *_])
            ) if key.replace("-", "_").isidentifier():
                yield key


def _alternatives(pattern: ast.pattern) -> list[ast.pattern]:
    return pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern]


def _template(pattern: ast.pattern) -> ast.expr:
    """An expression for a value that has the pattern's constants, and None wherever anything matches."""
    match pattern:
        case ast.MatchValue(value=ast.Constant() as constant):
            return constant
        case ast.MatchSingleton(value=value):
            return _at(pattern, ast.Constant(value))
        case ast.MatchOr(patterns=[first, *_]) | ast.MatchAs(pattern=ast.pattern() as first):
            return _template(first)
        case ast.MatchSequence(patterns=items):
            return _at(pattern, ast.Tuple(list(map(_template, items)), ast.Load()))
        case ast.MatchMapping(keys=keys, patterns=items) if all(
            isinstance(key, ast.Constant) for key in keys
        ):
            return _at(pattern, ast.Dict(list(keys), list(map(_template, items))))
    return _at(pattern, ast.Constant(None))


def _matches_anything(case: ast.match_case) -> bool:
    pattern = _alternatives(case.pattern)[-1]
    while isinstance(pattern, ast.MatchAs) and pattern.pattern:
        pattern = _alternatives(pattern.pattern)[-1]
    return isinstance(pattern, ast.MatchAs) and case.guard is None


def _must_lead(statement: ast.stmt) -> bool:
    """A docstring and an import from the future lose their meaning if anything stands before them."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _does_not_count(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If) and not statement.orelse:
        return statement.col_offset == 0 and ast.unparse(statement.test) in _NEVER_RUN
    return _must_lead(statement)


def _call(name: str, where: ast.AST, *arguments: ast.expr) -> ast.expr:
    return _at(where, ast.Call(_name(name, where), list(arguments), []))


def _name(name: str, where: ast.AST) -> ast.expr:
    return _at(where, ast.Name(name, ast.Load()))


def _at(where: ast.AST, node: Node) -> Node:
    return ast.copy_location(node, where)
