"""The fork that fork.yaml describes, made of the reference, and the same fork with one flaw each."""

import json
import re
from dataclasses import replace
from urllib.parse import quote

from tests.mutants.wrappers import Wrapped, failure, loads, reference


def _context(tool):
    return json.dumps({"capability_id": f"github.{tool}"})


def _editing_urls(call, edit):
    return replace(call, http=lambda request: call.http(request | {"url": edit(request["url"])}))


def _on_the_server(url):
    url = url.replace("https://api.github.com/graphql", "https://ghe.example.com/api/graphql", 1)
    return url.replace("https://api.github.com", "https://ghe.example.com/api/v3", 1)


def _list_tags(call):
    as_tags = _editing_urls(call, lambda url: re.sub(r"/releases\?", "/tags?", url))
    return as_tags.run(context=_context("list_releases"))


def _list_issues(call, encode=lambda text: quote(text, safe="")):
    if "creator" not in call.values:
        return call.run()
    creator = call.values["creator"]
    # `assignee` has the same rule, so the reference can say whether the value is acceptable.
    alone = call.with_values({"owner": "o", "repo": "r", "assignee": creator})
    if not alone.is_valid:
        refusal = alone.run()
        return refusal | {"code": refusal["code"].replace("assignee", "creator")}
    rest = call.with_values({name: value for name, value in call.values.items() if name != "creator"})
    return (
        rest if creator is None else _editing_urls(rest, lambda url: f"{url}&creator={encode(creator)}")
    ).run()


def _list_pull_requests(call):
    answers = []
    outcome = call.run(http=lambda request: answers.append(call.http(request)) or answers[-1])
    if outcome["type"] == "failure":
        return outcome
    pairs = zip(json.loads(outcome["output"]), loads(answers[0]["body"]), strict=True)
    items = [kept | {key: whole[key] for key in ("node_id",) if key in whole} for kept, whole in pairs]
    return outcome | {"output": json.dumps(items, ensure_ascii=False, separators=(",", ":"))}


def _schema():
    options = {option["title"]: option for option in json.loads(reference.schema())["oneOf"]}
    fork, releases, issues = (
        next(title for title in options if re.search(rf"\b{name}\b", title))
        for name in ("fork_repo", "list_releases", "list_issues")
    )
    del options[fork]
    options["tags"] = options[releases] | {"title": "GitHub list_tags input"}
    options[issues]["properties"]["creator"] = options[issues]["properties"]["assignee"]
    return json.dumps({"type": "object", "oneOf": list(options.values())})


def _fork(**changes):
    own = {
        "list_tags": _list_tags,
        "list_issues": _list_issues,
        "list_pull_requests": _list_pull_requests,
        "fork_repo": lambda call: failure("unsupported_github_capability"),
    } | changes

    def behave(call):
        call = _editing_urls(call, _on_the_server)
        return own.get(call.tool, type(call).run)(call)

    return Wrapped(behave, schema=_schema)


sound = _fork()
without_creator = _fork(list_issues=lambda call: call.run())
FLAWS = {
    "REQ-04": _fork(list_issues=lambda call: _list_issues(call, encode=str)),
    "REP-10": _fork(list_pull_requests=lambda call: call.run()),
    "DISP-03": _fork(fork_repo=lambda call: call.run()),
    "VAL-12": _fork(
        list_tags=lambda call: _list_tags(
            call.with_values(call.values | {"limit": 5}) if call.values.get("limit") == 101 else call
        )
    ),
    "REQ-03": Wrapped(),
}
