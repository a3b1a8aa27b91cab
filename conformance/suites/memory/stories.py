"""Builds stories: sequences in which all tools are called about one repository, branch, person and number.

The replies name the same things, so a guest that remembers a reply gets every chance to misuse it.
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
from conformance.suites.cases.answers import endpoint_errors, error_reply
from conformance.suites.cases.real_values import subjects_of, with_valid_changes
from conformance.suites.replies.leaves import Builder, Facts, Leaf, as_sent, builder, facts_of, near_copy
from conformance.suites.replies.samples import samples_at
from conformance.suites.replies.situations import stated_situations

_AGREEING = ("same", "same", "nearly") * 3 + ("same",)
"""The plots whose replies agree with the calls. There are enough for each field to take all its values."""
_PLOTS = (*_AGREEING, "other", "moved", "other", "moved", *("situation",) * 5)
"""Each story's replies name the `same` things as its calls, `nearly` the same, or `other` things.

With `moved`, later calls turn to those other things. With `situation`, the replies come from
replies/data/situations.yaml.
"""
STORIES = len(_PLOTS)
_FAILURES = ("404", None, "404", "own", "404", "own", None)
"""How each story's calls fail after the writes: with a 404, with their endpoint's own errors, or not at all.
"""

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
    """Yields one story: reads, variations of each write, writes with full replies, failures, and reads."""
    plot, failure, random = _PLOTS[number], _FAILURES[number % len(_FAILURES)], Random(number)
    first, second = (things | {"repository": f"{things['repository']}-{number}"} for things in _NAMED_THINGS)
    told = second if plot in ("other", "moved") else first
    later = second if plot == "moved" else first
    facts = _facts(tools, told)
    reads, writes = ([tool for tool in tools if tool.access == access] for access in ("read", "write"))

    def answered(tool: Tool, params: Params) -> Call:
        if tool not in bodies:
            count = len(_situations(tool)) if plot == "situation" else 0
            build = _builder(tool, version % count if count else None)
            bodies[tool] = build(partial(_value_for, tool.canonical, facts, plot, version))
        return samples_at(tool.main_reply_point).call(bodies[tool], params=params)

    def shuffled(some: list[Tool]) -> list[Tool]:
        return random.sample(some, len(some))

    bodies: dict[Tool, Json] = {}
    version = number
    # The remainders of `number` vary, from story to story, which calls have all their params.
    for tool in shuffled(reads):
        yield answered(tool, _params_naming(tool, first, number % 4 == 1))
    for tool in shuffled(writes):
        # These calls come before any write has had a full reply, which could correct what the reads said.
        for params in _variations(tool, later):
            yield Call(tool.name, params)
    for tool in shuffled(writes):
        yield answered(tool, _params_naming(tool, first, number % 4 != 3))
    for tool in shuffled(reads) + shuffled(writes) if failure else ():
        errors = (endpoint_errors(tool) if failure == "own" else []) or [error_reply(404, "Not Found")]
        before = tool.brief_replies[:-1] if failure == "own" else ()
        yield Call(tool.name, _params_naming(tool, later, number % 4 == 0), (*before, random.choice(errors)))
    if number % 2:  # The objects have changed since they were first read.
        bodies.clear()
        version = (number + 1) % len(_AGREEING)
    for tool in shuffled(reads):
        # The next page may repeat what the first had.
        page = {name: 2 for name, field in tool.fields.items() if field.rule == "page" and number % 3 == 0}
        page = {} if tool.reads_several_pages else page
        yield answered(tool, _params_naming(tool, later, number % 3 != 1) | page)


@cache
def _situations(tool: Tool) -> list[Json]:
    return [body for _, body in stated_situations(samples_at(tool.main_reply_point))]


@cache
def _builder(tool: Tool, situation: int | None) -> Builder:
    samples = samples_at(tool.main_reply_point)
    body = samples.shallow_maximal if situation is None else _situations(tool)[situation]
    return builder(samples.shape, body)


def _params_naming(tool: Tool, things: dict[str, Json], with_all: bool) -> Params:
    """Returns params that name the story's things."""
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
    return with_valid_changes(tool, params, named)


def _variations(tool: Tool, things: dict[str, Json]) -> Iterator[Params]:
    smallest = _params_naming(tool, things, False)
    yield smallest
    if len(tool.maximal) > len(smallest):
        yield _params_naming(tool, things, True)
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


def _value_for(tool: str, facts: Facts, plot: str, version: int, leaf: Leaf) -> Json:
    """Picks a field's value for one story. Across the stories, each field takes all its values."""
    rank = _order(tool, leaf.place)[version]
    if leaf.usual is None:
        return None
    if leaf.subject == "number":
        # An object's own number is the story's number. A number that it refers to is that only half the time.
        is_own = leaf.place[-1] in ("id", "number")
        index = next((step for step in leaf.place if isinstance(step, int)), 0)
        return facts["number"][0] + (index if is_own else rank % 2)
    if given := facts.get(leaf.subject):
        return as_sent(leaf, near_copy(given[0], leaf.subject) if plot == "nearly" else given[0])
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
