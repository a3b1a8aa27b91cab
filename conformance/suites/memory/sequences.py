"""Fixed sequences. Those across tools belong to no tool, so that `--tools` leaves them out."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count

from msgspec.structs import replace

from conformance.contract import Contract, Tool
from conformance.contract.model import Params
from conformance.contract.params import rule_on
from conformance.contract.predict import predict
from conformance.contract.stock import stock_case
from conformance.core.cases import Case
from conformance.core.jsonvalue import Json, dump, parse
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.memory.steps import FAILURES, another, failing, known_tools, succeeding
from conformance.suites.memory.stories import STORIES, story

FAILURES_IN_A_ROW = 12
"""More than circuit breakers commonly wait for."""
REPEATS = 130
"""More than a batch, a page of 100 or a small cache holds."""
OBJECTS_A_READ = 3
_NAMING_KEYS = ("number", "id", "name", "path", "sha")
_IN_EVERY_TOOL = ("401", "403-rate-limit", "429", "404", "422", "503", "host-timeout")


class SequenceCheck(CaseCheck):
    """Its steps are one case, the last with the others before it."""

    def __init__(self, id: str, tool: str | None, steps: Callable[[str], Iterable[Case]]) -> None:
        def build() -> Case:
            *before, last = steps(id)
            return replace(last, before=tuple(before))

        super().__init__(id, tool, build)


def sequence_checks(contract: Contract) -> Iterator[Check]:
    known = known_tools(contract)
    for tool in contract.tools.values():
        yield SequenceCheck(f"memory/{tool.name}/again", tool.name, partial(_again, tool))
        if tool.access != "local":
            yield SequenceCheck(
                f"memory/{tool.name}/after-failures", tool.name, partial(_after_failures, tool)
            )
        if (tool.access == "write" or tool not in known) and (reads := _reads_near(tool, known)):
            yield SequenceCheck(
                f"memory/between-reads/{tool.name}", None, partial(_between_reads, tool, reads)
            )
    if asking := [tool for tool in known if tool.access != "local"]:
        yield SequenceCheck("memory/all-tools/in-turn", None, partial(_in_turn, known))
        yield SequenceCheck("memory/all-tools/many-times", None, partial(_many_times, asking))
        for number in range(STORIES):
            yield SequenceCheck(f"memory/all-tools/story-{number + 1}", None, partial(story, asking, number))
        for kind in FAILURES:
            yield SequenceCheck(
                f"memory/all-tools/after-{kind}", None, partial(_after_one_kind, asking, kind)
            )


def _again(tool: Tool, id: str) -> Iterator[Case]:
    """The same call to the same reply and to another; then calls that differ from it in one param."""
    editions = count(1)
    for params in (tool.smallest, tool.fullest, tool.smallest):
        yield from [succeeding(id, tool, params, next(editions))] * 2
        yield succeeding(id, tool, params, next(editions))
    for name in tool.fullest:
        yield succeeding(id, tool, tool.fullest | {name: another(tool.fields[name])}, next(editions))
    yield stock_case(id, tool, tool.fullest | {"surplus": "a"})
    yield succeeding(id, tool, tool.smallest, last_of_quota=True)
    yield succeeding(id, tool, tool.smallest, next(editions))


def _after_failures(tool: Tool, id: str) -> Iterator[Case]:
    for kind in _IN_EVERY_TOOL:
        yield failing(id, tool, tool.smallest, kind)
        yield predict(id, tool, tool.smallest, tool.brief_replies)


def _reads_near(tool: Tool, known: list[Tool]) -> list[Tool]:
    """Those of the same part of a repository, and of the repository and the user themselves."""

    def part(each: Tool) -> str:
        path = each.paths[0].removeprefix("/repos/{owner}/{repo}") if each.paths else "/"
        name = f"{path}/".split("/")[1]
        return {"graphql": "pulls", "git": "branches"}.get(name, name)

    return [read for read in known if read.access == "read" and part(read) in (part(tool), "", "user")]


def _between_reads(write: Tool, reads: list[Tool], id: str) -> Iterator[Case]:
    for number, read in enumerate(reads, 1):
        yield succeeding(id, read, read.smallest)
        yield succeeding(id, write, write.smallest, number)
        yield succeeding(id, read, read.smallest, number)
        for params in _about_what_was_read(write, parse(read.usual_reply.body)):
            yield succeeding(id, read, read.smallest)
            yield succeeding(id, write, params)


def _about_what_was_read(tool: Tool, reply: Json) -> list[Params]:
    """Calls that name an object of the reply, by its number, id, name, path or commit."""
    found: dict[str, Params] = {}
    for item in _objects_in(reply):
        keys = {name: name.rpartition("_")[2] for name in tool.smallest}
        named = {name: item[key] for name, key in keys.items() if key in _NAMING_KEYS and key in item}
        if named and not rule_on(tool, text := dump(tool.smallest | named)).errors:
            found[text] = tool.smallest | named
    return list(found.values())[:OBJECTS_A_READ]


def _objects_in(value: Json) -> Iterator[dict[str, Json]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects_in(inner)


def _in_turn(tools: list[Tool], id: str) -> Iterator[Case]:
    """Each tool comes after every other, with all its params and with the fewest."""
    for edition, order in enumerate((tools, tools[::-1])):
        yield from (succeeding(id, tool, tool.smallest, edition) for tool in order)
        yield from (succeeding(id, tool, tool.fullest, edition + 2) for tool in order)
    yield from (succeeding(id, tool, tool.smallest, 4) for tool in tools)


def _many_times(tools: list[Tool], id: str) -> Iterator[Case]:
    for tool in _one_of_each_access(tools):
        yield from [predict(id, tool, tool.smallest, tool.brief_replies)] * REPEATS


def _after_one_kind(tools: list[Tool], kind: str, id: str) -> Iterator[Case]:
    """It fails again and again, and then once in each tool; and each time, others are called."""
    first, *_ = some = _one_of_each_access(tools)
    yield from [failing(id, first, first.smallest, kind)] * FAILURES_IN_A_ROW
    yield from (predict(id, tool, tool.smallest, tool.brief_replies) for tool in some[::-1])
    if kind in _IN_EVERY_TOOL:
        yield from (failing(id, tool, tool.smallest, kind, from_the_start=True) for tool in tools[::-1])
        yield from (predict(id, tool, tool.smallest, tool.brief_replies) for tool in tools[::-1])


def _one_of_each_access(tools: list[Tool]) -> list[Tool]:
    firsts: dict[str, Tool] = {}
    for tool in tools:
        firsts.setdefault(tool.access, tool)
    return list(firsts.values())
