"""The parts that tools play in the safety scenarios. A contract fills them, or an audit from what it saw."""

from collections.abc import Callable

from msgspec import Struct

from conformance.contract import Contract, Tool, built_in

Names = tuple[str, ...]


class Roles(Struct, frozen=True):
    """A role that no tool plays has no scenarios."""

    api_root: str
    reads: Names = ()
    """One GET, which stays on the API."""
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
    look_ups: Names = ()
    """They read before they write."""
    confined: Names = ()
    """Every tool that no redirect may lead off the API."""


def roles_in(contract: Contract) -> Roles:
    """A role goes to the tools named for it, or else to the first of its kind; and to a fork's new tools."""

    def cast(is_of_the_kind: Callable[[Tool], object], *named: str) -> Names:
        kind = [tool.name for tool in contract.having(is_of_the_kind)]
        old = [name for name in kind if name in built_in().tools]
        chosen = [name for name in named if name in kind] or old[:1]
        return (*chosen, *(name for name in kind if name not in old))

    def is_plain(tool: Tool) -> bool:
        return tool.access != "local" and not (tool.behaviour or tool.graphql or tool.downloads_from)

    def is_read(tool: Tool) -> bool:
        return is_plain(tool) and tool.method == "GET"

    def is_write(tool: Tool) -> bool:
        return is_plain(tool) and tool.access == "write" and tool.method != "GET"

    def is_bare_list(tool: Tool) -> bool:
        return bool(tool.compaction) and not tool.envelope and tool.usual_reply.body.startswith(b"[")

    def every(is_of_the_kind: Callable[[Tool], object]) -> Names:
        return tuple(tool.name for tool in contract.having(is_of_the_kind))

    def named(*names: str) -> Names:
        return tuple(name for name in names if name in every(is_write) and name not in writes)

    reads, writes = cast(is_read, "get_repo"), cast(is_write, "create_issue")
    return Roles(
        contract.api.root,
        reads=reads,
        json_reads=cast(lambda tool: is_read(tool) and tool.reply != "text" and not tool.keeps, "get_repo"),
        listings=cast(is_read, "list_releases"),
        compacted=cast(
            lambda tool: is_read(tool) and is_bare_list(tool) and "body" not in tool.keeps,
            "list_pull_requests",
        ),
        scans=every(lambda tool: tool.behaviour == "issue_scan"),
        texts=every(lambda tool: tool.reply == "text"),
        downloads={
            tool.name: tool.downloads_from for tool in contract.having(lambda tool: tool.downloads_from)
        },
        writes=writes,
        other_writes=named("update_issue", "merge_pull_request", "delete_file"),
        bodiless_writes=named("remove_issue_label"),
        queries=cast(lambda tool: tool.graphql and tool.access == "read"),
        mutations=cast(lambda tool: tool.graphql and tool.access == "write", "resolve_review_thread"),
        look_ups=every(lambda tool: tool.behaviour == "branch_from_ref"),
        confined=every(lambda tool: tool.access != "local" and not tool.downloads_from),
    )
