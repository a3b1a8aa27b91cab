"""Every tool is called about one repository, one branch, one person and one number, and the replies say so.

A guest that notes what a reply said of any of these meets every call in which it could use that.
"""

from collections.abc import Iterator
from functools import cache, partial
from random import Random
from zlib import crc32

from conformance.contract import Tool
from conformance.contract.compaction import Place
from conformance.contract.model import Params
from conformance.contract.predict import predict
from conformance.core.cases import Case
from conformance.core.jsonvalue import Json
from conformance.suites.cases.answers import error_reply, own_errors
from conformance.suites.cases.real_values import subjects_of, with_valid
from conformance.suites.replies.echoes import Builder, Facts, Spot, as_sent, builder, facts_of, nearly
from conformance.suites.replies.situations import own_drafts
from conformance.suites.replies.turns import Draft, Turn

_AGREEING = ("same", "same", "nearly") * 3 + ("same",)
"""So many that a field takes each of its values in one of them."""
_PLOTS = (*_AGREEING, "other", "moved", "other", "moved", *("situation",) * 5)
"""What the replies name: what the calls do, nearly that, or other things, to which later calls may move.
In a situation the fields do not vary one by one, but tell one thing together."""
STORIES = len(_PLOTS)
_SETBACKS = ("404", None, "404", "own", "404", "own", None)
"""After the writes every tool may fail: it finds nothing, or meets one of its endpoint's own errors."""

_CASTS: tuple[dict[str, Json], ...] = (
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


def story(tools: list[Tool], number: int, id: str) -> Iterator[Case]:
    """Reads, writes in each variation, writes that are answered in full, perhaps a setback, and reads."""
    plot, setback, random = _PLOTS[number], _SETBACKS[number % len(_SETBACKS)], Random(number)
    first, second = (cast | {"repository": f"{cast['repository']}-{number}"} for cast in _CASTS)
    told = second if plot in ("other", "moved") else first
    later = second if plot == "moved" else first
    facts = _facts(tools, told)
    reads, writes = ([tool for tool in tools if tool.access == access] for access in ("read", "write"))

    def answered(tool: Tool, params: Params) -> Case:
        turn, build = _turn_and_builder(tool)
        if tool not in bodies:
            if plot == "situation" and (drafts := list(own_drafts(turn))):
                build = builder(turn.shape, drafts[edition % len(drafts)].body)
            bodies[tool] = build(partial(_said, tool.canonical, facts, plot, edition))
        return turn.case(id, Draft(bodies[tool], params=params))

    def shuffled(some: list[Tool]) -> list[Tool]:
        return random.sample(some, len(some))

    bodies: dict[Tool, Json] = {}
    edition = number
    for tool in shuffled(reads):
        yield answered(tool, _about(tool, first, number % 4 == 1))
    for tool in shuffled(writes):
        # The smallest calls come while only reads have spoken; a write's own reply may correct them.
        for params in _variations(tool, later):
            yield predict(id, tool, params, tool.brief_replies)
    for tool in shuffled(writes):
        yield answered(tool, _about(tool, first, number % 4 != 3))
    for tool in shuffled(reads) + shuffled(writes) if setback else ():
        errors = (own_errors(tool) if setback == "own" else []) or [error_reply(404, "Not Found")]
        before = tool.brief_replies[:-1] if setback == "own" else ()
        yield predict(id, tool, _about(tool, later, number % 4 == 0), [*before, random.choice(errors)])
    if number % 2:  # The objects have changed since they were first read.
        bodies.clear()
        edition = (number + 1) % len(_AGREEING)
    for tool in shuffled(reads):
        # The next page may repeat what the first had.
        page = {name: 2 for name, field in tool.fields.items() if field.rule == "page" and number % 3 == 0}
        page = {} if tool.logic.skipped_key else page
        yield answered(tool, _about(tool, later, number % 3 != 1) | page)


@cache
def _turn_and_builder(tool: Tool) -> tuple[Turn, Builder]:
    turn = Turn(tool, tool.main_stage.suffix)
    return turn, builder(turn.shape, turn.roomy)


def _about(tool: Tool, cast: dict[str, Json], with_all: bool) -> Params:
    params = {name: value for name, value in tool.fullest.items() if tool.fields[name].rule != "page"}
    params = params if with_all else tool.smallest
    named = {name: cast[each] for name, each in subjects_of(tool).items() if name in params and each in cast}
    for name in named:
        if isinstance(params[name], list):
            named[name] = [named[name]]
        elif subjects_of(tool)[name] == "repository" and "/" in params[name]:
            named[name] = f"{cast['account']}/{named[name]}"
        elif name in ("base", "from_ref") and len({"head", "branch", name} & params.keys()) > 1:
            named[name] = params[name]  # Nobody merges a branch into itself.
    return with_valid(tool, params, named)


def _variations(tool: Tool, cast: dict[str, Json]) -> Iterator[Params]:
    smallest = _about(tool, cast, False)
    yield smallest
    if len(tool.fullest) > len(smallest):
        yield _about(tool, cast, True)
    for name, field in tool.fields.items():
        yield from (smallest | {name: value} for value in field.values[:-1])


def _facts(tools: list[Tool], cast: dict[str, Json]) -> Facts:
    names = {"owner": cast["account"], "repo": cast["repository"]}
    tool = next((tool for tool in tools if tool.fullest.keys() >= names.keys()), tools[0])
    return (
        facts_of(tool, names)
        | {subject: [value] for subject, value in cast.items()}
        | {"head-label": [f"{cast['account']}:{cast['ref']}"]}
        | {"workflow": [f".github/workflows/{cast['workflow']}"]}
    )


def _said(tool: str, facts: Facts, plot: str, edition: int, spot: Spot) -> Json:
    """Over the stories each spot takes each of its values, in an order of its own."""
    rank = _order(tool, spot.place)[edition]
    if spot.usual is None:
        return None
    if spot.subject == "number":
        # An object's own number is the story's; one that it points to is so only at times.
        is_own = spot.place[-1] in ("id", "number")
        index = next((step for step in spot.place if isinstance(step, int)), 0)
        return facts["number"][0] + (index if is_own else rank % 2)
    if given := facts.get(spot.subject):
        return as_sent(spot, nearly(given[0], spot.subject) if plot == "nearly" else given[0])
    if plot == "situation":
        return spot.usual
    options = (*(spot.options or (spot.usual,) * 5), *((None,) if spot.nullable else ()))
    return options[rank % len(options)]


@cache
def _order(tool: str, place: Place) -> list[int]:
    return _shuffled_ranks(crc32(f"{tool}{place}".encode()) % 512)


@cache
def _shuffled_ranks(seed: int) -> list[int]:
    random, count = Random(seed), len(_AGREEING)
    return random.sample(range(count), count) + random.sample(range(count, STORIES), STORIES - count)
