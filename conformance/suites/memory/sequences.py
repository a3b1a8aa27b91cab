"""Builds the sequences of calls. One that spans tools belongs to no tool, so `--tools` leaves it out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, groupby, islice
from random import Random

from msgspec.structs import replace

from conformance.contract import Contract, Tool
from conformance.contract.model import Params
from conformance.contract.params import validate_params
from conformance.contract.requirements import guest as req
from conformance.contract.stock import valid_case
from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Json, dump, parse, places_in
from conformance.core.trial import Call, Trial
from conformance.engine.checks import CaseCheck, Check
from conformance.engine.session import GuestSession
from conformance.engine.trials import case_for
from conformance.suites.memory.steps import FAILURES, another_value, failing, known_tools, succeeding
from conformance.suites.memory.stories import STORIES, story

FAILURES_IN_A_ROW = 12
"""This is more than circuit breakers commonly wait for."""
REPEATS = 130
"""This is more than a batch, a page of 100 or a small cache holds."""
OBJECTS_PER_READ = 3
CALLS_PER_EXAMPLE = 100
"""The number of calls that each of `--examples` adds to the random sequence."""
_REPLY_VERSIONS = 6
_NAMING_KEYS = ("number", "id", "name", "path", "sha")
_FAILURES_FOR_EVERY_TOOL = ("401", "403-rate-limit", "429", "404", "422", "503", "host-timeout")


class SequenceCheck(CaseCheck):
    """Runs a fixed sequence of calls. Its one case is the last call, with the others as earlier steps."""

    def __init__(
        self, id: str, tool: str | None, contract: Contract, generate: Callable[[], Iterable[Call]]
    ) -> None:
        def build() -> Case:
            *before, last = _cases(id, contract, tuple(generate()))
            return replace(last, before=tuple(before))

        super().__init__(id, tool, build)


@dataclass
class RandomSequenceCheck(Check):
    """Runs a random sequence of calls. The engine shrinks its findings, as each try needs a fresh target."""

    contract: Contract
    seed: int
    examples: int

    id = "properties/all-tools/any-sequence"
    tool = None

    @property
    def requirements(self) -> tuple[str, ...]:
        return req.STATELESS, req.ANSWERS

    def run(self, session: GuestSession) -> list[Finding]:
        tools = known_tools(self.contract) or list(self.contract.tools.values())
        calls = islice(
            _random_walk(tools, Random(f"{self.seed}/{self.id}")), self.examples * CALLS_PER_EXAMPLE
        )
        cases = (case_for(self.id, self.contract.tools[call.tool], call) for call in calls)
        # How many calls fail depends on the seed, so a known failure must not record that number.
        return [replace(finding, calls=0) for finding in session.judge_all(cases)]


def _cases(check_id: str, contract: Contract, trial: Trial) -> Iterator[Case]:
    """Predicts each call, and a repeated call only once. An invalid call gets a valid one as its control."""
    for call, repeats in groupby(trial):
        tool = contract.tools[call.tool]
        if (case := case_for(check_id, tool, call)).rejects:
            case = replace(case, twin=valid_case(tool, dump(tool.smallest)))
        yield from (case for _ in repeats)


def sequence_checks(contract: Contract) -> Iterator[Check]:
    def check(name: str, tool: str | None, generate: Callable[[], Iterable[Call]]) -> Check:
        return SequenceCheck(f"memory/{name}", tool, contract, generate)

    known = known_tools(contract)
    for tool in contract.tools.values():
        yield check(f"{tool.name}/again", tool.name, partial(_repeated_calls, tool))
        if tool.access != "local":
            yield check(f"{tool.name}/after-failures", tool.name, partial(_after_failures, tool))
        if (tool.access == "write" or tool not in known) and (reads := _reads_near(tool, known)):
            yield check(f"between-reads/{tool.name}", None, partial(_between_reads, tool, reads))
    if remote := [tool for tool in known if tool.access != "local"]:
        yield check("all-tools/in-turn", None, partial(_in_turn, known))
        yield check("all-tools/many-times", None, partial(_many_times, remote))
        for number in range(STORIES):
            yield check(f"all-tools/story-{number + 1}", None, partial(story, remote, number))
        for kind in FAILURES:
            yield check(f"all-tools/after-{kind}", None, partial(_after_one_kind, remote, kind))


def _random_walk(tools: list[Tool], random: Random) -> Iterator[Call]:
    """Yields endless calls. Most resemble an earlier one, because that is when a guest would reuse state."""
    made: list[tuple[Tool, Params]] = []
    while True:
        move = random.choice(("any call", "repeat", "one param", "another tool")) if made else "any call"
        tool, params = made[-1] if made else (tools[0], {})
        if move == "repeat":
            tool, params = random.choice(made[-3:])
        elif move == "one param" and params:
            name = random.choice(list(params))
            params = params | {name: another_value(tool.fields[name])}
        elif move == "another tool":
            tool = random.choice(_most_alike(tool, params, tools))
            params = {name: params.get(name, value) for name, value in tool.smallest.items()}
        else:
            tool = random.choice(tools)
            params = random.choice((tool.smallest, tool.maximal))
        made.append((tool, params))
        if random.random() < 0.5:
            yield failing(tool, params, random.choice(list(FAILURES)))
        else:
            yield succeeding(tool, params, random.randrange(_REPLY_VERSIONS))


def _most_alike(tool: Tool, params: Params, tools: list[Tool]) -> list[Tool]:
    """Returns the other tools that require the most of these params."""
    return sorted(tools, key=lambda each: (each is tool, -len(each.smallest.keys() & params.keys())))[:8]


def _repeated_calls(tool: Tool) -> Iterator[Call]:
    """Repeats a call with the same reply and with another, and then changes one param at a time."""
    versions = count(1)
    for params in (tool.smallest, tool.maximal, tool.smallest):
        yield from [succeeding(tool, params, next(versions))] * 2
        yield succeeding(tool, params, next(versions))
    for name in tool.maximal:
        yield succeeding(tool, tool.maximal | {name: another_value(tool.fields[name])}, next(versions))
    yield Call(tool.name, tool.maximal | {"surplus": "a"})
    yield succeeding(tool, tool.smallest, last_of_quota=True)
    yield succeeding(tool, tool.smallest, next(versions))


def _after_failures(tool: Tool) -> Iterator[Call]:
    for kind in _FAILURES_FOR_EVERY_TOOL:
        yield failing(tool, tool.smallest, kind)
        yield Call(tool.name, tool.smallest)


def _reads_near(tool: Tool, known: list[Tool]) -> list[Tool]:
    """Returns the tools that read the same part of a repository, the repository itself, or the user."""

    def part(each: Tool) -> str:
        path = each.paths[0].removeprefix("/repos/{owner}/{repo}") if each.paths else "/"
        name = f"{path}/".split("/")[1]
        return {"graphql": "pulls", "git": "branches"}.get(name, name)

    return [read for read in known if read.access == "read" and part(read) in (part(tool), "", "user")]


def _between_reads(write: Tool, reads: list[Tool]) -> Iterator[Call]:
    for number, read in enumerate(reads, 1):
        yield succeeding(read, read.smallest)
        yield succeeding(write, write.smallest, number)
        yield succeeding(read, read.smallest, number)
        for params in _params_from_reply(write, parse(read.usual_reply.body)):
            yield succeeding(read, read.smallest)
            yield succeeding(write, params)


def _params_from_reply(tool: Tool, reply: Json) -> list[Params]:
    """Returns params that name an object of the reply by its number, id, name, path or commit."""
    found: dict[str, Params] = {}
    for item in (held for _, held in places_in(reply) if isinstance(held, dict)):
        keys = {name: name.rpartition("_")[2] for name in tool.smallest}
        named = {name: item[key] for name, key in keys.items() if key in _NAMING_KEYS and key in item}
        if named and not validate_params(tool, text := dump(tool.smallest | named)).errors:
            found[text] = tool.smallest | named
    return list(found.values())[:OBJECTS_PER_READ]


def _in_turn(tools: list[Tool]) -> Iterator[Call]:
    """Calls all tools forwards and then backwards, with the fewest params and with all."""
    for version, order in enumerate((tools, tools[::-1])):
        yield from (succeeding(tool, tool.smallest, version) for tool in order)
        yield from (succeeding(tool, tool.maximal, version + 2) for tool in order)
    yield from (succeeding(tool, tool.smallest, 4) for tool in tools)


def _many_times(tools: list[Tool]) -> Iterator[Call]:
    for tool in _one_of_each_access(tools):
        yield from [Call(tool.name, tool.smallest)] * REPEATS


def _after_one_kind(tools: list[Tool], kind: str) -> Iterator[Call]:
    """One tool fails again and again, and then each tool fails once. Good calls follow both times."""
    first, *_ = some = _one_of_each_access(tools)
    yield from [failing(first, first.smallest, kind)] * FAILURES_IN_A_ROW
    yield from (Call(tool.name, tool.smallest) for tool in some[::-1])
    if kind in _FAILURES_FOR_EVERY_TOOL:
        yield from (failing(tool, tool.smallest, kind, from_the_start=True) for tool in tools[::-1])
        yield from (Call(tool.name, tool.smallest) for tool in tools[::-1])


def _one_of_each_access(tools: list[Tool]) -> list[Tool]:
    firsts: dict[str, Tool] = {}
    for tool in tools:
        firsts.setdefault(tool.access, tool)
    return list(firsts.values())
