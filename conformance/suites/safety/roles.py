"""The parts that tools play in the safety scenarios. A contract fills them, or an audit from what it saw."""

from collections.abc import Callable

from msgspec import Struct

from conformance.contract import Contract, Tool, built_in
from conformance.core.jsonvalue import dump
from conformance.suites.cases.tables import SAMPLED

Names = tuple[str, ...]


class Roles(Struct, frozen=True):
    """A role that no tool plays has no scenarios."""

    api_root: str
    reads: Names = ()
    """Each makes one GET request, which stays on the API."""
    json_reads: Names = ()
    """Those of `reads` whose reply is their output."""
    listings: Names = ()
    compacted: Names = ()
    """Their reply is a list of objects, of which `body` is not kept."""
    scans: Names = ()
    texts: Names = ()
    downloads: dict[str, Names] = {}
    """Each with the hosts to which a redirect may lead it."""
    writes: Names = ()
    other_writes: Names = ()
    """These get only the scenarios in which the method matters."""
    bodiless_writes: Names = ()
    queries: Names = ()
    mutations: Names = ()
    look_ups: dict[str, tuple[str, ...]] = {}
    """The writes with several steps, each with the bodies of its earlier replies.

    In the first body, TOKEN stands for each string that the tool takes from it.
    """
    confined: Names = ()
    """Every tool that no redirect may lead off the API."""


def roles_in(contract: Contract) -> Roles:
    """A role goes to its sampled tools, or else to the first that fits it. New tools that fit get it too."""

    def every(is_of_the_kind: Callable[[Tool], object]) -> Names:
        return tuple(tool.name for tool in contract.having(is_of_the_kind))

    def cast(is_of_the_kind: Callable[[Tool], object], role: str = "") -> Names:
        kind = every(is_of_the_kind)
        old = [name for name in kind if name in built_in().tools]
        chosen = [name for name in SAMPLED.get(role, ()) if name in kind] or old[:1]
        return (*chosen, *(name for name in kind if name not in old))

    def further_writes(role: str) -> Names:
        return tuple(name for name in SAMPLED[role] if name in every(_is_write) and name not in writes)

    writes = cast(_is_write, "writes")
    return Roles(
        contract.api.root,
        reads=cast(_is_read, "reads"),
        json_reads=cast(lambda tool: _is_read(tool) and tool.reply != "text" and not tool.keeps, "reads"),
        listings=cast(_is_read, "listings"),
        compacted=cast(lambda tool: _is_read(tool) and _drops_bodies_from_a_list(tool), "compacted"),
        scans=every(lambda tool: tool.logic.skipped_key),
        texts=every(lambda tool: len(tool.steps) == 1 and tool.reply == "text"),
        downloads={
            tool.name: tool.downloads_from
            for tool in contract.having(lambda tool: len(tool.steps) == 1 and tool.downloads_from)
        },
        writes=writes,
        other_writes=further_writes("other-writes"),
        bodiless_writes=further_writes("bodiless-writes"),
        queries=cast(lambda tool: _is_graphql(tool) and tool.access == "read"),
        mutations=cast(lambda tool: _is_graphql(tool) and tool.access == "write", "mutations"),
        look_ups={
            tool.name: _earlier_bodies(tool)
            for tool in contract.having(lambda tool: len(tool.steps) > 1 and tool.access == "write")
        },
        confined=every(lambda tool: tool.steps and not tool.downloads_from),
    )


def _only_method(tool: Tool) -> str | None:
    """The method of the smallest call, if that call is one REST request that stays on the API."""
    is_plain = len(tool.stages) == 1 and not (tool.graphql or tool.downloads_from)
    return tool.steps[0].smallest_request.method if is_plain else None


def _is_read(tool: Tool) -> bool:
    return _only_method(tool) == "GET"


def _is_write(tool: Tool) -> bool:
    return _only_method(tool) not in (None, "GET")


def _is_graphql(tool: Tool) -> bool:
    return len(tool.steps) == 1 and bool(tool.graphql)


def _drops_bodies_from_a_list(tool: Tool) -> bool:
    is_bare_list = not tool.envelope and tool.usual_reply.body.startswith(b"[")
    return bool(tool.compaction) and is_bare_list and "body" not in tool.keeps


def _earlier_bodies(tool: Tool) -> tuple[str, ...]:
    tokens = {name: "TOKEN" for name, taken in tool.steps[0].takes.items() if taken.type == "string"}
    return tuple(dump(step.reply_body_with(tokens)) for step in tool.steps[:-1])
