"""Gives probes to a guest that was imported before the harness came, as a user's own tests may have done."""

import gc
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType


def modules_used_by(module: str, is_wanted: Callable[[ModuleType], bool]) -> list[ModuleType]:
    """The module and, in turn, the wanted modules that its names come from."""
    names, found = [module], []
    for name in names:
        if isinstance(each := sys.modules.get(name), ModuleType) and is_wanted(each):
            found.append(each)
            homes = dict.fromkeys(map(_home_of, list(vars(each).values())))
            names += [home for home in homes if home not in names]
    return found


def _home_of(value: object) -> str:
    if type(value) is ModuleType:
        return value.__name__
    return str((value if issubclass(type(value), type | FunctionType) else type(value)).__module__)


def replace_code(versions: Mapping[CodeType, CodeType]) -> None:
    """`versions` maps the code of each module to its code with probes. Functions get the new code."""
    new_code: dict[tuple[str, CodeType], CodeType] = {}
    for plain, probed in versions.items():
        old, new = _by_place(plain), _by_place(probed)
        # Two lambdas on one line cannot be told apart, so they stay as they are.
        new_code |= {
            (plain.co_filename, codes[0]): new[place][-1]
            for place, codes in old.items()
            if len(codes) == 1 and new[place] and codes[0].co_freevars == new[place][-1].co_freevars
        }
    files = {file for file, _ in new_code}
    for each in gc.get_objects():
        if type(each) is FunctionType and (file := each.__code__.co_filename) in files:
            each.__code__ = new_code.get((file, each.__code__), each.__code__)


def _by_place(module: CodeType) -> defaultdict[tuple[str, int], list[CodeType]]:
    places = defaultdict(list)
    for code in _code_in(module):
        places[code.co_qualname, code.co_firstlineno].append(code)
    return places


def _code_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _code_in(constant)
