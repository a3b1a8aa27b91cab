"""Probes must not change what a guest does, whether feedback is on or off."""

import ast
import importlib
import sysconfig
from pathlib import Path

import pytest

from conformance.targets.in_process import load_guest
from conformance.targets.probes.recorder import RECORDER
from conformance.targets.probes.rewriting import with_probes
from tests.feedback.guests import write

ODD = '''"""The docstring."""
from __future__ import annotations
import asyncio, collections, dataclasses, enum, re, typing


class Colour(enum.StrEnum):
    RED = "red"


class Loud:
    def __init__(self, log): self.log = log
    def __eq__(self, other): self.log.append("eq"); return "truthy"
    def __lt__(self, other): self.log.append("lt"); return []
    def __contains__(self, item): self.log.append("in"); return 1
    def __iter__(self): raise AssertionError
    def __len__(self): self.log.append("len"); return 3
    def get(self, key, *, name=None): return key, name


class Table(dict):
    def get(self, key): return super().get(key, self.__private)
    __private = "none"


def caught(function):
    try:
        return function()
    except Exception as error:
        return repr(error)


def numbers():
    while (yield) != 3:
        yield (yield 1) in [2]


async def later():
    return await asyncio.sleep(0, "a") == "a"


def results():
    """Its docstring."""
    log, stream, counts = [], iter([1, 2, 3]), collections.defaultdict(int)
    loud, generator = Loud(log), numbers()

    @dataclasses.dataclass
    class Local:
        size: typing.ClassVar[int] = 2
        flag: bool = size > 1

    for each in []:
        pass
    else:
        log.append("else")
    match (1, {"a": "b"}):
        case (2, _) | [*_, None]: log.append("wrong")
        case (_, {"a": str(text)}) if text.startswith("b"): log.append(text)
    match log:
        case []: pass
    return [
        loud == 1, loud < 1 < 1 / 1, 5 in loud, len(loud), loud.get("k", name="n"), 2 in stream, list(stream),
        (size := len("abc")) > 2, size, counts["new"], dict(counts), Table().get("x"),
        "%s!" % "a", 7 % -2, 6 & 3,
        {1} & {1, 2}, Colour.RED == "red", 2 < 1 < log.append("skipped"),
        "\\ud800" == "a", float("nan") == 1.0,
        10**30 > 1, b"\\xff".startswith(b"a"), re.sub("a", "b", "aa", count=1), re.compile(b"a").match(b"b"),
        re.match(pattern="a", string="b"), "a b".split(), "a,b".split(sep=","), max(1, 2, key=lambda n: -n),
        min([3, 4]), [n for n in range(5) if n % 2 if n > 1], 0 if log else 1, f"{size > 1 = }", list[int],
        caught(lambda: {}["a"]), caught(lambda: {}[[]]), caught(lambda: 1 < "a"),
        caught(lambda: None.get("a")),
        caught(lambda: len(5)), caught(lambda: "a".index("b")), {([],)[1:]: 1}.get(()),
        3 in range(5), "a" in range(2),
        next(generator), generator.send(0), generator.send(2), asyncio.run(later()), Local(),
        Local.__annotations__,
        __doc__, results.__doc__, log, sorted(locals()), [name for name in globals() if "ghconform" in name],
    ]


execute = schema = description = results
'''


def test_odd_code_gives_the_same_results():
    write({"odd_guest.py": ODD, "odd_plain.py": ODD})
    guest = load_guest("odd_guest")
    expected = repr(importlib.import_module("odd_plain").results())
    assert repr(guest.results()) == expected
    RECORDER.set_feedback(True)
    try:
        assert repr(guest.results()) == expected
        assert RECORDER.take_feedback().comparisons
    finally:
        RECORDER.set_feedback(False)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["argparse", "dataclasses", "typing", "asyncio/tasks", "traceback"])
def test_modules_of_the_standard_library_still_compile(name):
    tree = ast.parse(Path(sysconfig.get_path("stdlib"), f"{name}.py").read_bytes())
    assert "_ghconform_hit" in compile(with_probes(tree, name), name, "exec").co_names
