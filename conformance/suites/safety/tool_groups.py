"""Groups tools by the safety scenarios that suit them. The groups come from a contract or from an audit."""

from collections.abc import Callable

from msgspec import Struct

from conformance.contract import Contract, Tool, built_in
from conformance.core.jsonvalue import dump
from conformance.suites.cases.tables import SAMPLED

Names = tuple[str, ...]


class ToolGroups(Struct, frozen=True):
    """The names of the tools that get each family of scenarios. An empty group gets none."""

    api_root: str
    reads: Names = ()
    """Tools that make one GET request, which stays on the API."""
    json_reads: Names = ()
    """The `reads` whose reply is their output."""
    listings: Names = ()
    """Reads that also get a renamed repository with each redirect status."""
    compacted: Names = ()
    """Tools whose reply is a list of objects, of which they drop the `body`."""
    scans: Names = ()
    """Tools that read a listing page by page."""
    texts: Names = ()
    """Tools whose reply is plain text."""
    downloads: dict[str, Names] = {}
    """Tools that download, each with the hosts to which a redirect may lead it."""
    writes: Names = ()
    other_writes: Names = ()
    """Further writes, which get only the scenarios in which the method matters."""
    bodiless_writes: Names = ()
    queries: Names = ()
    """Tools that send a GraphQL query."""
    mutations: Names = ()
    look_ups: dict[str, tuple[str, ...]] = {}
    """The writes with several steps, each with the bodies of its earlier replies.

    In the first body, TOKEN stands for each string that the tool takes from it.
    """
    confined: Names = ()
    """Tools that must follow no redirect out of the API."""


def tool_groups_of(contract: Contract) -> ToolGroups:
    """Fills each group with its sampled tools, or else the first that fits, and any new tool that fits."""

    def every(is_of_the_kind: Callable[[Tool], object]) -> Names:
        return tuple(tool.name for tool in contract.having(is_of_the_kind))

    def sample(is_of_the_kind: Callable[[Tool], object], role: str = "") -> Names:
        kind = every(is_of_the_kind)
        old = [name for name in kind if name in built_in().tools]
        chosen = [name for name in SAMPLED.get(role, ()) if name in kind] or old[:1]
        return (*chosen, *(name for name in kind if name not in old))

    def further_writes(role: str) -> Names:
        return tuple(name for name in SAMPLED[role] if name in every(_is_write) and name not in writes)

    writes = sample(_is_write, "writes")
    return ToolGroups(
        contract.api.root,
        reads=sample(_is_read, "reads"),
        json_reads=sample(lambda tool: _is_read(tool) and tool.reply != "text" and not tool.keeps, "reads"),
        listings=sample(_is_read, "listings"),
        compacted=sample(lambda tool: _is_read(tool) and _drops_bodies_from_a_list(tool), "compacted"),
        scans=every(lambda tool: tool.reads_several_pages),
        texts=every(lambda tool: len(tool.steps) == 1 and tool.reply == "text"),
        downloads={
            tool.name: tool.downloads_from
            for tool in contract.having(lambda tool: len(tool.steps) == 1 and tool.downloads_from)
        },
        writes=writes,
        other_writes=further_writes("other-writes"),
        bodiless_writes=further_writes("bodiless-writes"),
        queries=sample(lambda tool: _is_graphql(tool) and tool.access == "read"),
        mutations=sample(lambda tool: _is_graphql(tool) and tool.access == "write", "mutations"),
        look_ups={
            tool.name: _earlier_bodies(tool)
            for tool in contract.having(lambda tool: len(tool.steps) > 1 and tool.access == "write")
        },
        confined=every(lambda tool: tool.steps and not tool.downloads_from),
    )


def _only_method(tool: Tool) -> str | None:
    """The method of the smallest call, if that call is one REST request that stays on the API."""
    is_plain = len(tool.reply_points) == 1 and not (tool.graphql or tool.downloads_from)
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
    tokens = {name: "TOKEN" for name, capture in tool.steps[0].takes.items() if capture.type == "string"}
    return tuple(dump(step.reply_body_with(tokens)) for step in tool.steps[:-1])
