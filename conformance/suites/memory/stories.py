"""Every tool is called about one repository, one branch, one person and one number, and the replies say so.

A guest that notes what a reply said of any of these meets every call in which it could use that.
"""

from collections.abc import Iterator
from functools import cache, partial
from random import Random
from zlib import crc32

from conformance.contract import Tool
from conformance.contract.model import Params
from conformance.core.jsonvalue import (
    Json,
    Place,
)
from conformance.core.trial import Call
from conformance.suites.cases.answers import error_reply, own_errors
from conformance.suites.cases.real_values import subjects_of, with_valid
from conformance.suites.replies.leaves import Builder, Facts, Leaf, as_sent, builder, facts_of, nearly
from conformance.suites.replies.samples import ReplySamples
from conformance.suites.replies.situations import stated_situations

_AGREEING = ("same", "same", "nearly") * 3 + ("same",)
"""There are enough of these for a field to take each of its values in one of them."""
_PLOTS = (*_AGREEING, "other", "moved", "other", "moved", *("situation",) * 5)
"""In each story the replies name the same things as the calls, nearly the same, or other things.
With `moved`, later calls turn to those other things. With `situation`, the replies are stated ones."""
STORIES = len(_PLOTS)
_FAILURES = ("404", None, "404", "own", "404", "own", None)
"""After the writes every tool may fail: it finds nothing, or meets one of its endpoint's own errors."""

_NAMED_THINGS: tuple[dict[str, Json], ...] = (
    {
        "account": "octo-org", "repository": "story", "ref": "feature/guide", "label": "bug", "number": 42,
        "path": "docs/guide.md", "commit": "6dcb09b5" * 5, "title": "Add a guide", "prose": "Done.\nThanks.",
        "file": "# Guide\nText\n", "node": "PRRT_kwDOAbc123", "workflow": "ci.yml", "artifact": "coverage",
    },
    {
        "account": "fork-org", "repository": "sequel", "ref": "trunk", "label": "docs", "number": 77,
        "path": "docs/tour.md", "commit": "95b966ae" * 5, "title": "Add a tour", "prose": "Not yet.",
        "file": "\ufeff# Tour", "node": "PRRT_kwDOXyz789", "workflow": "release.yml", "artifact": "dist",
    },
)  # fmt: skip


def story(tools: list[Tool], number: int) -> Iterator[Call]:
    """Reads, writes in each variation, writes again with full replies, perhaps fails, and reads once more."""
    plot, failure, random = _PLOTS[number], _FAILURES[number % len(_FAILURES)], Random(number)
    first, second = (things | {"repository": f"{things['repository']}-{number}"} for things in _NAMED_THINGS)
    told = second if plot in ("other", "moved") else first
    later = second if plot == "moved" else first
    facts = _facts(tools, told)
    reads, writes = ([tool for tool in tools if tool.access == access] for access in ("read", "write"))

    def answered(tool: Tool, params: Params) -> Call:
        samples, build = _samples_and_builder(tool)
        if tool not in bodies:
            if plot == "situation" and (stated := [body for _, body in stated_situations(samples)]):
                build = builder(samples.shape, stated[edition % len(stated)])
            bodies[tool] = build(partial(_value_for, tool.canonical, facts, plot, edition))
        return samples.call(bodies[tool], params=params)

    def shuffled(some: list[Tool]) -> list[Tool]:
        return random.sample(some, len(some))

    bodies: dict[Tool, Json] = {}
    edition = number
    for tool in shuffled(reads):
        yield answered(tool, _about(tool, first, number % 4 == 1))
    for tool in shuffled(writes):
        # The smallest calls come while only reads have spoken; a write's own reply may correct them.
        for params in _variations(tool, later):
            yield Call(tool.name, params)
    for tool in shuffled(writes):
        yield answered(tool, _about(tool, first, number % 4 != 3))
    for tool in shuffled(reads) + shuffled(writes) if failure else ():
        errors = (own_errors(tool) if failure == "own" else []) or [error_reply(404, "Not Found")]
        before = tool.brief_replies[:-1] if failure == "own" else ()
        yield Call(tool.name, _about(tool, later, number % 4 == 0), (*before, random.choice(errors)))
    if number % 2:  # The objects have changed since they were first read.
        bodies.clear()
        edition = (number + 1) % len(_AGREEING)
    for tool in shuffled(reads):
        # The next page may repeat what the first had.
        page = {name: 2 for name, field in tool.fields.items() if field.rule == "page" and number % 3 == 0}
        page = {} if tool.logic.skipped_key else page
        yield answered(tool, _about(tool, later, number % 3 != 1) | page)


@cache
def _samples_and_builder(tool: Tool) -> tuple[ReplySamples, Builder]:
    samples = ReplySamples(tool, tool.main_stage.suffix)
    return samples, builder(samples.shape, samples.shallow_maximal)


def _about(tool: Tool, things: dict[str, Json], with_all: bool) -> Params:
    params = {name: value for name, value in tool.maximal.items() if tool.fields[name].rule != "page"}
    params = params if with_all else tool.smallest
    named = {
        name: things[each] for name, each in subjects_of(tool).items() if name in params and each in things
    }
    for name in named:
        if isinstance(params[name], list):
            named[name] = [named[name]]
        elif subjects_of(tool)[name] == "repository" and "/" in params[name]:
            named[name] = f"{things['account']}/{named[name]}"
        elif name in ("base", "from_ref") and len({"head", "branch", name} & params.keys()) > 1:
            named[name] = params[name]  # Nobody merges a branch into itself.
    return with_valid(tool, params, named)


def _variations(tool: Tool, things: dict[str, Json]) -> Iterator[Params]:
    smallest = _about(tool, things, False)
    yield smallest
    if len(tool.maximal) > len(smallest):
        yield _about(tool, things, True)
    for name, field in tool.fields.items():
        yield from (smallest | {name: value} for value in field.values[:-1])


def _facts(tools: list[Tool], things: dict[str, Json]) -> Facts:
    names = {"owner": things["account"], "repo": things["repository"]}
    tool = next((tool for tool in tools if tool.maximal.keys() >= names.keys()), tools[0])
    return (
        facts_of(tool, names)
        | {subject: [value] for subject, value in things.items()}
        | {"head-label": [f"{things['account']}:{things['ref']}"]}
        | {"workflow": [f".github/workflows/{things['workflow']}"]}
    )


def _value_for(tool: str, facts: Facts, plot: str, edition: int, leaf: Leaf) -> Json:
    """Over all the stories, each leaf takes each of its values in an order of its own."""
    rank = _order(tool, leaf.place)[edition]
    if leaf.usual is None:
        return None
    if leaf.subject == "number":
        # An object's own number is the story's; one that it points to is so only at times.
        is_own = leaf.place[-1] in ("id", "number")
        index = next((step for step in leaf.place if isinstance(step, int)), 0)
        return facts["number"][0] + (index if is_own else rank % 2)
    if given := facts.get(leaf.subject):
        return as_sent(leaf, nearly(given[0], leaf.subject) if plot == "nearly" else given[0])
    if plot == "situation":
        return leaf.usual
    options = (*(leaf.options or (leaf.usual,) * 5), *((None,) if leaf.nullable else ()))
    return options[rank % len(options)]


@cache
def _order(tool: str, place: Place) -> list[int]:
    return _shuffled_ranks(crc32(f"{tool}{place}".encode()) % 512)


@cache
def _shuffled_ranks(seed: int) -> list[int]:
    random, count = Random(seed), len(_AGREEING)
    return random.sample(range(count), count) + random.sample(range(count, STORIES), STORIES - count)
