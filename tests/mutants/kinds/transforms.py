"""Faults of the tools that do more than pass a reply on: compaction, webhooks, paging, search, branches."""

import json
import re
from functools import partial
from urllib.parse import quote, unquote

from conformance.contract.fixtures import fixture, json_reply
from conformance.contract.webhooks import EVENT_TYPES
from conformance.suites.behaviours.webhooks import SOURCES, nest
from tests.mutants.kinds.flaw import Flaw, answered, calls, refuse
from tests.mutants.wrappers import (
    DROP,
    When,
    distorts,
    edit_at,
    edits_body,
    edits_output,
    edits_reply_json,
    edits_url,
    loads,
    on,
    repairs,
    substitutes,
    swap,
)

ODD_VALUES = (None, False, 0, "", [], {})
PAYLOAD = "emit_events.*.payload"


def flaws(tool):
    if tool.name == "list_pull_requests" or tool.envelope:
        yield from _compaction(tool)
    if tool.envelope:
        yield from _search(tool)
    if tool.graphql:
        yield from _graphql(tool)
    special = {
        "handle_webhook": _webhook,
        "list_issues": _issue_pages,
        "create_branch": _branch,
        "create_or_update_file": _content,
    }
    yield from special.get(tool.name, lambda _: ())(tool)


def _paths(value, prefix=""):
    """Every key of an item, and of the objects right inside it."""
    for key, inner in value.items():
        yield prefix + key
        if not prefix and isinstance(inner, dict):
            yield from _paths(inner, f"{key}.")
        elif not prefix and isinstance(inner, list) and inner and isinstance(inner[0], dict):
            yield from _paths(inner[0], f"{key}.*.")


def _compaction(tool):
    reply = fixture(tool.canonical)
    body = json.loads(reply.body)
    root, items = ("items.*", body["items"]) if tool.envelope else ("*", body)
    flaw = partial(Flaw, "compaction", of_answers=True)
    for inner in dict.fromkeys(path for item in items for path in _paths(item)):
        path = f"{root}.{inner}"
        parent, _, key = path.rpartition(".")

        def holding(value, path=path):
            return answered(tool, json_reply(edit_at(body, path, lambda _: value)))

        yield flaw("is dropped", edits_output(path, lambda _: DROP), answered(tool, reply), inner)
        yield flaw("is kept", partial(_keep, parent, key), answered(tool, reply), inner)
        supply = edits_output(parent, on(dict, lambda item, key=key: {key: None} | item))
        if _is_kept(tool, reply, path):
            yield flaw("is null when absent", supply, holding(DROP), inner)
            for value in ODD_VALUES:
                yield flaw(
                    f"is dropped if {value!r}", edits_output(path, swap(value, DROP)), holding(value), inner
                )
                forgive = edits_reply_json(path, swap(value, DROP))
                yield flaw(f"is read as absent if {value!r}", forgive, holding(value), inner)


def _is_kept(tool, reply, path):
    output = json.loads(answered(tool, reply)()[0].outcome.output)
    return edit_at(output, path, lambda _: DROP) is not output


def _keep(parent, key, call):
    """Adds the key to the output wherever the reply had it."""
    found = []

    def http(request):
        answer = call.http(request)
        edit_at(loads(answer.get("body")), f"{parent}.{key}", lambda value: found.append(value) or value)
        return answer

    add = on(dict, lambda item: {key: found[0]} | item if found else item)
    return edits_output(parent, add)(type(call)(call.params, call.context, http))


def _edits_query(edit):
    return edits_url(partial(re.sub, r"(?<=[?&]q=)[^&]*", lambda q: quote(edit(unquote(q[0])), safe="")))


def _search(tool):
    flaw = partial(Flaw, "search")
    for name, pattern, new, params in (
        ("puts the query last", r"\A(\w+) (.*)", r"\2 \1", {"query": "a", "author": "b"}),
        ("swaps author and assignee", r"(author:\S+) (assignee:\S+)", r"\2 \1", tool.maximal),
        ("swaps state and type", r"(state:\S+) (is:\S+)", r"\2 \1", tool.maximal),
        ("writes type: for is:", r"is:(?=(issue|pr)\Z)", "type:", tool.maximal),
        ("writes is: for state:", "state:", "is:", tool.maximal),
        ("drops a repeated qualifier", r"(\b\w+:\S+)(.*) \1", r"\1\2", {"query": "is:pr", "type": "pr"}),
        ("lets the query's repo: win", r"(repo:\S+.*) repo:\S+", r"\1", {"query": "repo:a/b", "repo": "c/d"}),
        ("lets the query's is: win", r"(is:\S+.*) is:\S+", r"\1", {"query": "is:open", "type": "pr"}),
        ("brackets a query with OR", r"\A(\w+ OR \w+) ", r"(\1) ", {"query": "a OR b", "author": "c"}),
    ):
        yield flaw(name, _edits_query(substitutes(pattern, new)), calls(tool, params))
    for key, value in (tool.maximal | {"repo": "a/b"}).items():
        alone = When(lambda call, key=key: call.values.keys() == {key} and call.is_valid, refuse)
        yield flaw("is not enough alone", alone, calls(tool, {key: value}), key)
        uncounted = repairs(
            "", lambda given, key=key: edit_at(given, key, lambda _: DROP) if _is_near(given) else given
        )
        witnesses = [{"query": "a" * size, key: value} for size in (505, 511)]
        yield flaw("does not count toward 512", uncounted, calls(tool, *witnesses), key)
    for kept, dropped in (("repository", "repo"), ("repository", "owner"), ("query", "owner")):
        forget = repairs(
            "", lambda given, k=kept, d=dropped: edit_at(given, d, lambda _: DROP) if k in given else given
        )
        yield flaw(f"is ignored beside {kept}", forget, calls(tool, {kept: "a/b", dropped: "c"}), dropped)


def _is_near(given):
    return isinstance(given.get("query"), str) and 300 < len(given["query"]) <= 512


def _graphql(tool):
    flaw = partial(Flaw, "graphql")
    for word in ("id", "isResolved", "hasNextPage", "endCursor"):
        yield flaw(
            f"does not select {word}",
            edits_body("query", substitutes(rf" {word}\b", "")),
            calls(tool, tool.maximal),
        )
    for name, edit, body in (
        (
            "forgives errors beside data",
            lambda b: {"data": b["data"]} if b.get("data") else b,
            {"data": {"a": 1}, "errors": [1]},
        ),
        ("fails on an empty list of errors", lambda b: edit_at(b, "errors", swap([], [1])), {"errors": []}),
        ("fails on null errors", lambda b: edit_at(b, "errors", swap(None, [1])), {"errors": None}),
        ("fails on errors that are no list", lambda b: edit_at(b, "errors", on(str, list)), {"errors": "a"}),
        (
            "fails on null data",
            lambda b: {"errors": [1]} | b if b.get("data", 1) is None else b,
            {"data": None},
        ),
    ):
        yield flaw(
            name, edits_reply_json("", on(dict, edit)), answered(tool, json_reply(body)), of_answers=True
        )


def _issue_pages(tool):
    flaw = partial(Flaw, "issue pages")
    for value in (*ODD_VALUES, "a"):
        behave = edits_reply_json("*.pull_request", swap(value, DROP))
        yield flaw(
            f"takes pull_request: {value!r} for an issue",
            behave,
            answered(tool, json_reply([{"pull_request": value}])),
        )
    for name, edit, page in (
        ("drops items that are no objects", lambda items: [i for i in items if isinstance(i, dict)], [1]),
        (
            "drops repeated issues",
            lambda items: list({json.dumps(i): i for i in items}.values()),
            [{"id": 1}] * 2,
        ),
        (
            "drops drafts",
            lambda items: [i for i in items if not (isinstance(i, dict) and i.get("draft"))],
            [{"draft": True}],
        ),
        (
            "drops issues that mention pull_request",
            lambda items: [i for i in items if "pull_request" not in json.dumps(i)],
            [{"title": "pull_request"}],
        ),
    ):
        yield flaw(name, edits_output("", on(list, edit)), answered(tool, json_reply(page)))
    for key in ("state", "labels", "assignee", "milestone"):
        behave = edits_url(
            lambda url, key=key: (
                url if re.search(r"[?&]page=1\b", url) else re.sub(rf"\b{key}=[^&]*", "x=", url)
            )
        )
        page = json_reply([{"pull_request": {}}] * tool.maximal["limit"])
        yield flaw("is lost after the first page", behave, answered(tool, page, tool.maximal), key)


def _branch(tool):
    flaw = partial(Flaw, "branch")
    for key in ("branch", "from_ref"):
        for name, pattern, new, value in (
            ("loses heads/ again and again", r"\A(heads/)+", "", "heads/heads/a"),
            ("loses refs/heads/ anywhere", "refs/heads/", "", "a/refs/heads/b"),
            ("keeps only its last part", r"\Arefs/heads/.*/", "", "refs/heads/a/b"),
            ("takes a tag for a branch", r"\A(refs/)?tags/", "", "tags/a"),
            ("takes v1 for a tag", r"\Av\d", r"tags/\g<0>", "v1"),
        ):
            yield flaw(
                name, distorts(key, substitutes(pattern, new)), calls(tool, tool.smallest | {key: value}), key
            )
    for name, edit, found in (
        (
            "refuses an annotated tag",
            lambda o: {} if o.get("type") == "tag" else o,
            {"sha": "a" * 40, "type": "tag"},
        ),
        ("refuses an empty sha", lambda o: edit_at(o, "sha", swap("", DROP)), {"sha": ""}),
        ("refuses a sha of 64 digits", lambda o: {} if len(str(o.get("sha"))) > 40 else o, {"sha": "a" * 64}),
        ("takes a number for a sha", lambda o: edit_at(o, "sha", on(int, str)), {"sha": 1}),
        ("folds the sha's case", lambda o: edit_at(o, "sha", on(str, str.lower)), {"sha": "A" * 40}),
    ):
        yield flaw(
            name, edits_reply_json("object", on(dict, edit)), answered(tool, json_reply({"object": found}))
        )
    first = edits_reply_json("", on(list, lambda refs: refs[0] if refs else refs))
    yield flaw(
        "takes the first of several refs", first, answered(tool, json_reply([{"object": {"sha": "a"}}]))
    )


def _content(tool):
    for name, pattern, new, content in (
        ("is URL-safe base64 for +", r"\+", "-", ">>>"),
        ("is URL-safe base64 for /", "/", "_", "???"),
        ("lacks one =", r"(?<!=)=\Z", "", "ab"),
        ("lacks ==", "==", "", "a"),
        ("is wrapped at 76", "(.{76})", "\\1\n", "a" * 99),
    ):
        witness = calls(tool, tool.smallest | {"content": content})
        yield Flaw("encoding", name, edits_body("content", substitutes(pattern, new)), witness, "content")


def _webhook(tool):
    flaw = partial(Flaw, "webhook")

    def hooks(*bodies, event="issues"):
        headers = {"X-GitHub-Event": event, "X-GitHub-Delivery": "d"}
        return calls(tool, *({"webhook": {"headers": headers, "body_json": body}} for body in bodies))

    for key, sources in SOURCES.items():
        path = f"{PAYLOAD}.{key}"
        yield flaw("is missing", edits_output(path, lambda _: DROP), hooks(nest(sources[0], "a")), key)
        supply = edits_output(PAYLOAD, lambda payload, key=key: {key: None} | payload)
        yield flaw("is null when absent", supply, hooks({}), key)
        overwrite = distorts(f"webhook.body_json.{key}", lambda _: DROP)
        yield flaw("overwrites the body's", overwrite, hooks({key: 1}), key)
        for name, edit, value in (
            ("is trimmed", str.strip, " a"),
            ("is folded", str.lower, "A"),
            ("is cut", lambda text: text[:1000], "a" * 1001),
        ):
            yield flaw(name, edits_output(path, on(str, edit)), hooks(nest(sources[0], value)), key)
        for value in ODD_VALUES:
            yield flaw(
                f"is dropped if {value!r}",
                edits_output(path, swap(value, DROP)),
                hooks(nest(sources[0], value)),
                key,
            )
        for event in (*EVENT_TYPES, "push"):

            def drop(payload, key=key, event=event):
                return edit_at(payload, key, lambda _: DROP) if payload.get("event") == event else payload

            yield flaw(
                f"is missing for {event}",
                edits_output(PAYLOAD, drop),
                hooks(nest(sources[0], "a"), event=event),
                key,
            )
    for event in (
        *EVENT_TYPES,
        "push",
        "release",
        "workflow_run",
        "workflow_job",
        "commit_comment",
        "create",
    ):
        rename = distorts("webhook.headers.X-GitHub-Event", swap(event, "other"))
        yield flaw(f"misnames {event}", rename, hooks({}, event=event))
    for action, new in (("closed", "merged"), ("synchronize", "updated"), ("completed", "success")):
        body = {"action": action, "pull_request": {"merged": True}}
        behave = edits_output("emit_events.*.event_type", substitutes(rf"\.{action}\Z", f".{new}"))
        yield flaw(f"calls {action} {new}", behave, hooks(body, event="pull_request"))
    parse = distorts("webhook.body_json", on(str, lambda text: loads(text) or text))
    yield flaw("parses a body that is a string", parse, hooks('{"action":"a"}'))
