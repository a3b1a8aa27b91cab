"""Stands in for a value in one test of the guest. It does what the value would do, and notes the test."""

import fnmatch
import math
import re
from collections import deque
from collections.abc import Callable
from datetime import date
from functools import lru_cache, partial
from itertools import islice
from types import MappingProxyType
from typing import Any, Final

from conformance.core.feedback import MAX_TEXT, SUBJECT, Comparison, Relation, Scalar, Value

MAX_COMPARISONS: Final = 3000
_MAX_ITEMS: Final = 200

_AFFIXES: Final[dict[str, Relation]] = {
    "startswith": "starts", "removeprefix": "starts", "endswith": "ends", "removesuffix": "ends",
}  # fmt: skip
_SEARCHES: Final = {
    "find",
    "rfind",
    "index",
    "count",
    "replace",
    "split",
    "rsplit",
    "partition",
    "rpartition",
}
_LOOK_UPS: Final = {"get", "pop"}
_SET_METHODS: Final = {"isdisjoint", "intersection", "issubset", "issuperset"}
_PATTERN_METHODS: Final = {"match", "fullmatch", "search", "findall", "finditer", "split", "sub", "subn"}
_ANCHORED: Final = {"match": "^(?:{})", "fullmatch": "^(?:{})$"}
_GLOBS: Final = {"fnmatch", "fnmatchcase"}
_CLASSES: Final = {
    "isdigit": "^[0-9]+$", "isdecimal": "^[0-9]+$", "isnumeric": "^[0-9]+$", "isalpha": "^[a-z]+$",
    "isupper": "^[A-Z]+$", "islower": "^[a-z]+$", "isascii": "é", "isspace": "^ $",
}  # fmt: skip
METHODS: Final = {
    *_AFFIXES, *_SEARCHES, *_LOOK_UPS, *_SET_METHODS, *_PATTERN_METHODS, *_GLOBS, *_CLASSES, "splitlines"
}  # fmt: skip
FUNCTIONS: Final = {"len", "min", "max", *_GLOBS}

_MEASURING: Final = {"len", "count"}
_COLLECTIONS: Final = {list, tuple, set, frozenset, dict, type({}.keys()), type({}.values())}
_OBJECTS: Final = (dict, MappingProxyType)


class Notes:
    """The tests of one call, in their order and without repeats."""

    def __init__(self) -> None:
        self.comparisons: dict[Comparison, None] = {}
        self.last_key = ""
        self._measures: deque[tuple[int, Relation, object, Scalar]] = deque(maxlen=3)

    def clear(self) -> None:
        self.comparisons.clear()
        self._measures.clear()
        self.last_key = ""

    def note(
        self, site: str, relation: Relation, subject: object, other: object, held: object, by: Scalar = None
    ) -> None:
        self._add(site, relation, _reported(subject), _reported(other), held is True, by)

    def _add(
        self, site: str, relation: Relation, one: Value, two: Value, held: bool, by: Scalar = None
    ) -> None:
        if one is not None and two is not None and len(self.comparisons) < MAX_COMPARISONS:
            self.comparisons[Comparison(site, relation, one, two, held, self.last_key, by)] = None

    def measured(self, number: int, relation: Relation, subject: object, by: Scalar = None) -> None:
        """Remembers where a number came from, since a later test of the number is a test of that value."""
        self._measures.append((number, relation, subject, by))

    def compared(self, site: str, relation: Relation, left: object, right: object, held: object) -> None:
        is_measured = False
        for number, measure, subject, by in tuple(self._measures) if type(left) is type(right) is int else ():
            if number in (left, right):
                is_measured = True
                self.note(site, measure, subject, right if number == left else left, held, by)
        if not is_measured or _MEASURING.isdisjoint(site.split()):
            self.note(site, relation, left, right, held)

    def looked_up(self, site: str, key: object, holder: object) -> None:
        if isinstance(holder, _OBJECTS) and isinstance(key, (str, int, tuple)):
            keys = tuple(islice(holder, _MAX_ITEMS))
            self._add(site, "key", _reported(key), _reported_keys(keys), key in keys)
            if type(key) is str and key.isascii():
                self.last_key = key[:100]

    def shared(self, site: str, one: object, other: object) -> None:
        items, others = _reported(one), _reported(other)
        if isinstance(items, tuple) and isinstance(others, tuple):
            for item in items[:10]:
                self.note(site, "in", item, others, item in others)


NOTES: Final = Notes()


def _comparing(relation: Relation, test: Callable[[Any, Any], Any], holds: bool = True) -> Any:
    def compare(self: "Operand", other: "Operand") -> Any:
        result = test(self._value, other._value)
        NOTES.compared(other._site, relation, self._value, other._value, result is holds)
        return result

    return compare


class Operand:
    __slots__ = ("_site", "_value")

    def __init__(self, site: str, value: Any) -> None:
        self._site = site
        self._value = value

    __eq__ = _comparing("equals", lambda one, other: one == other)
    __ne__ = _comparing("equals", lambda one, other: one != other, holds=False)
    __lt__ = _comparing("order", lambda one, other: one < other)
    __le__ = _comparing("order", lambda one, other: one <= other)
    __gt__ = _comparing("order", lambda one, other: one > other)
    __ge__ = _comparing("order", lambda one, other: one >= other)

    def __contains__(self, operand: "Operand") -> bool:
        item, holder = operand._value, self._value
        held = item in holder
        if isinstance(holder, _OBJECTS):
            NOTES.looked_up(self._site, item, holder)
        elif isinstance(holder, range):
            NOTES.compared(self._site, "order", item, holder.start, held)
            NOTES.compared(self._site, "order", item, holder.stop, held)
        else:
            NOTES.note(self._site, "in", item, holder, held)
        return held

    def __getitem__(self, key: Any) -> Any:
        value = self._value
        if type(key) is slice and type(key.stop) is int and isinstance(value, str | bytes | list):
            NOTES.note(self._site, "length", value, key.stop, len(value) > key.stop)
        elif type(value) is not list:
            NOTES.looked_up(self._site, key, value)
        return value[key]

    def __mod__(self, divisor: Any) -> Any:
        return self._divided(self._value % divisor, divisor)

    def __and__(self, other: Any) -> Any:
        NOTES.shared(self._site, self._value, other)
        return self._divided(self._value & other, other + 1 if type(other) is int else None)

    def _divided(self, remainder: Any, divisor: object) -> Any:
        if type(remainder) is int and type(divisor) is int and 1 < divisor < 2**53:
            NOTES.note(self._site, "remainder", self._value, 0, remainder == 0, divisor)
            NOTES.measured(remainder, "remainder", self._value, divisor)
        return remainder

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        function = self._value
        result = function(*arguments, **keywords)
        if function is len:
            NOTES.measured(result, "length", arguments[0])
        elif (function is min or function is max) and len(arguments) == 2:
            NOTES.compared(self._site, "order", *arguments, result is arguments[0])
        elif function is fnmatch.fnmatch or function is fnmatch.fnmatchcase:
            self._note_method("fnmatch", fnmatch, arguments, result)
        return result

    def method(self, name: str) -> Any:
        """Returns the value's method, in a form that notes its call."""
        method = getattr(self._value, name)
        return partial(self._look_up, method) if name in _LOOK_UPS else partial(self._call, name, method)

    def _look_up(self, method: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if arguments:
            NOTES.looked_up(self._site, arguments[0], self._value)
        return method(*arguments, **keywords)

    def _call(self, name: str, method: Any, /, *arguments: Any, **keywords: Any) -> Any:
        result = method(*arguments, **keywords)
        self._note_method(name, self._value, arguments, result)
        return result

    def _note_method(self, name: str, owner: Any, arguments: tuple[Any, ...], result: Any) -> None:
        first = arguments[0] if arguments else None
        if owner is re and arguments[1:]:
            self._note_pattern(name, first, arguments[1:], result)
        elif isinstance(owner, re.Pattern) and arguments:
            self._note_pattern(name, owner, arguments, result)
        elif owner is fnmatch and arguments[1:] and isinstance(arguments[1], str):
            pattern = re.escape(arguments[1]).replace(r"\*", ".+").replace(r"\?", ".")
            NOTES.note(self._site, "matches", first, f"^{pattern}$", result)
        elif name in _SET_METHODS:
            NOTES.shared(self._site, owner, first)
        elif type(owner) in (str, bytes):
            self._note_text_method(name, owner, first, result)

    def _note_pattern(self, name: str, pattern: Any, arguments: tuple[Any, ...], result: Any) -> None:
        text = arguments[min(name.startswith("sub"), len(arguments) - 1)]
        if isinstance(source := _reported(getattr(pattern, "pattern", pattern)), str):
            source = _ANCHORED[name].format(source) if name in _ANCHORED else source
            held = isinstance(result, re.Match) or (name == "sub" and result != text)
            NOTES.note(self._site, "matches", text, source, held)

    def _note_text_method(self, name: str, text: Any, argument: Any, result: Any) -> None:
        if name in _AFFIXES:
            NOTES.note(self._site, _AFFIXES[name], text, argument, result is True)
        elif name in _CLASSES:
            NOTES.note(self._site, "matches", text, _CLASSES[name], result is (name != "isascii"))
        elif type(argument) is type(text):
            NOTES.note(self._site, "in", argument, text, argument in text)
        if name in ("count", "split", "splitlines"):
            counted = _reported(argument) or (" " if name == "split" else "\n")
            if isinstance(counted, str):
                NOTES.measured(result if name == "count" else len(result), "count", text, counted)

    def matched(self, *templates: Any) -> Any:
        """Notes the cases of a `match` statement, and gives back its subject."""
        for number, template in enumerate(templates):
            _note_case(self._site.replace(":", f":{number}:", 1), self._value, template)
        return self._value


def _note_case(site: str, value: Any, template: Any) -> None:
    if isinstance(template, dict) and isinstance(value, dict):
        for key, inner in template.items():
            NOTES.looked_up(SUBJECT + site[1:], key, value)
            _note_case(site, dict.get(value, key), inner)
    elif isinstance(template, tuple) and isinstance(value, list | tuple):
        for item, inner in zip(value, template, strict=False):
            _note_case(site, item, inner)
    elif template is not None:
        NOTES.compared(site, "equals", value, template, _reported(value) == template)


def _reported(value: object, depth: int = 0) -> Value:
    """A copy that JSON can carry, or None. It runs none of the guest's code, and uses up no iterator."""
    if type(value) is str and len(value) <= MAX_TEXT and value.isascii():
        return value
    if type(value) is bool or (type(value) is int and abs(value) < 2**64):
        return value
    if isinstance(value, str):
        text = str.__getitem__(value, slice(MAX_TEXT))
        return text if text.isascii() else text.encode(errors="replace").decode()
    if type(value) is float and math.isfinite(value):
        return value
    if type(value) is bytes:
        return value[:MAX_TEXT].decode(errors="replace")
    if isinstance(value, date):
        return value.isoformat().replace("+00:00", "Z")
    if depth < 2 and type(value) in _COLLECTIONS:
        items: Any = [_reported(each, depth + 1) for each in islice(_in_order(value), _MAX_ITEMS)]
        return tuple(items)
    return None


_reported_keys = lru_cache(maxsize=256)(_reported)


def _in_order(collection: Any) -> Any:
    """A set's order changes from one process to the next, and the generated calls must not."""
    if isinstance(collection, set | frozenset):
        return sorted(collection, key=lambda item: repr(_reported(item, 1)))
    return collection
