"""Faults of one tool as a whole: its dispatch, its method and headers, and what it remembers."""

import json
import re
from functools import partial

from conformance.contract.fixtures import json_reply
from tests.built_in import predict_in_context, stock_answers
from tests.mutants.kinds.flaw import Flaw, answered, calls
from tests.mutants.wrappers import When, edits_headers, edits_request, edits_url, loads


def flaws(tool):
    yield from _params_text(tool)
    if tool.access != "local":
        yield from _requests(tool)
        yield from _state(tool)


def _params_text(tool):
    """What a JSON parser may let pass, or trip over."""
    valid = json.dumps(tool.smallest)
    key = next(iter(tool.smallest), "a")
    for name, pattern, new, text in (
        ("takes trailing text", r"(?<=\})[^}]+\Z", "", f"{valid} x"),
        ("takes a trailing comma", r",\}\Z", "}", f"{valid[:-1]},}}"),
        ("takes null for no params", r"\Anull\Z", "{}", "null"),
        ("takes nothing for no params", r"\A\Z", "{}", ""),
        ("takes an array for no params", r"\A\[\]\Z", "{}", "[]"),
    ):
        yield _rewrites("dispatch", name, pattern, new, calls(tool, text))
    first_key = When(lambda call: call.params.count(f'"{key}"') > 1 and call.is_valid, _keep_first_keys)
    if tool.name == "get_repo":  # one parser serves every tool, so one tool stands for all
        yield Flaw("dispatch", "keeps a first key", first_key, calls(tool, f'{{"{key}":"a",{valid[1:]}'))
        for name, pattern, new, text in (
            ("takes a comment", r"/\*.*?\*/", "", f"/* a */{valid}"),
            ("trips over leading space", r"\A\s+\{", "x", f" {valid}"),
            ("trips over an escaped key", r'\\u00..\w*"\s*:', "x", valid.replace("owner", r"\u006fwner")),
            ("trips over an escaped pair", r"\\ud83d\\ude00", '"', valid.replace("octo", r"\ud83d\ude00")),
        ):
            yield _rewrites("dispatch", name, pattern, new, calls(tool, text))
        yield from _contexts(tool)
    if tool.name == "create_issue_comment":
        for name, pattern, new, old, text in (
            ("takes a raw newline in a string", "(?<=a)\n", " ", '"body": "', '"body": "a\n'),
            ("takes a leading zero", r"(?<=:)\s*0(?=\d)", "", ": 17", ": 017"),
            ("takes -0", r"(?<=:)\s*-0\b", "0", ": 17", ": -0"),
        ):
            yield _rewrites("dispatch", name, pattern, new, calls(tool, valid.replace(old, text)))
    if tool.name == "trigger_workflow":
        text = f'{valid[:-1]},"inputs":{{"a":NaN}}}}'
        yield _rewrites("dispatch", "takes NaN", r"NaN|Infinity", "1", calls(tool, text))


def _rewrites(kind, name, pattern, new, witnesses):
    search = re.compile(pattern)
    behave = When(
        lambda call: search.search(call.params), lambda call: call.run(params=search.sub(new, call.params))
    )
    return Flaw(kind, name, behave, witnesses)


def _keep_first_keys(call):
    return call.with_values(json.loads(call.params, object_pairs_hook=lambda pairs: dict(pairs[::-1]))).run()


def _contexts(tool):
    valid = f'{{"capability_id":"github.{tool.name}"}}'

    def in_id(edit):
        def mend(context):
            match loads(context):
                case {"capability_id": str(id), **others} if not others:
                    return json.dumps({"capability_id": edit(id)})
            return context

        return mend

    for name, mend, context in (
        ("folds an id's case", in_id(str.lower), valid.replace("get", "Get")),
        ("trims an id", in_id(str.strip), valid.replace("repo", "repo ")),
        (
            "takes any prefix",
            in_id(lambda id: re.sub(r"\A\w+\.", "github.", id)),
            valid.replace("hub", "lab"),
        ),
        (
            "strips the prefix twice",
            in_id(lambda id: id.replace("github.github.", "github.")),
            valid.replace("git", "github.git"),
        ),
        ("takes hyphens", in_id(lambda id: id.replace("-", "_")), valid.replace("t_r", "t-r")),
        (
            "ignores what follows the name",
            in_id(lambda id: ".".join(id.split(".")[:2])),
            valid.replace("repo", "repo.x"),
        ),
        ("takes an empty context for none", lambda context: context or None, ""),
        ("takes a null context for none", lambda context: None if context == "null" else context, "null"),
        (
            "folds the context's key",
            lambda context: context and re.sub("(?i)capability_id", "capability_id", context),
            valid.replace("cap", "Cap"),
        ),
    ):

        def witnesses(context=context):
            return [predict_in_context("witness", context, tool.smallest, stock_answers(tool))]

        yield Flaw("context", name, lambda call, mend=mend: call.run(context=mend(call.context)), witnesses)


def _requests(tool):
    flaw = partial(Flaw, witnesses=calls(tool, tool.smallest, tool.maximal))
    for name in ("Accept", "Content-Type", "X-GitHub-Api-Version", "User-Agent"):
        behave = edits_headers(lambda sent, name=name: {key: sent[key] for key in sent if key != name})
        yield flaw("header", f"lacks {name}", behave)
    for name, value in {
        "Accept": "application/vnd.github.v3+json",
        "Content-Type": "text/plain",
        "X-GitHub-Api-Version": "2022-11-28",
        "Authorization": "Bearer a",
        "Cookie": "a=b",
    }.items():
        yield flaw("header", f"sets {name}: {value}", edits_headers(lambda sent, h={name: value}: sent | h))
    for method in ("GET", "POST", "PUT", "PATCH"):
        yield flaw("request", f"uses {method}", edits_request(lambda _, method=method: {"method": method}))
    for name, pattern, new in (
        ("ends its path with a slash", r"\A[^?]*", r"\g<0>/"),
        ("uses http", r"\Ahttps", "http"),
        ("repeats a pair", r"\?([^&]*)", r"?\1&\1"),
        ("folds its path's case", r"\A[^?]*", lambda path: path[0].lower()),
    ):
        yield flaw("request", name, edits_url(partial(re.sub, pattern, new)))
    yield flaw(
        "request", "sends no empty body", edits_request(lambda r: {"body": None} if r["body"] == "{}" else {})
    )
    yield flaw("request", "always sends a body", edits_request(lambda r: {"body": r["body"] or "{}"}))


def _state(tool):
    memory = {}

    def cache_replies(call):
        def http(request):
            key = json.dumps(request)
            if key not in memory and (answer := call.http(request)).get("status") != 200:
                return answer
            return memory[key] if key in memory else memory.setdefault(key, answer)

        return call.run(http=http)

    def keep_optional_fields(call):
        if not call.is_valid:
            return call.run()
        memory.update(call.values)
        return call.with_values(memory).run()

    def remember(status, call):
        def http(request):
            answer = memory.get("answer") or call.http(request)
            return memory.setdefault("answer", answer) if answer.get("status") == status else answer

        return call.run(http=http)

    def revalidate(call):
        def http(request):
            known = {"If-None-Match": memory[request["url"]]} if request["url"] in memory else {}
            answer = call.http(request | {"headers": request["headers"] | known})
            if tag := answer.get("headers", {}).get("etag"):
                memory[request["url"]] = tag
            return answer

        return call.run(http=http)

    flaw = partial(Flaw, "state", memory=memory)
    yield flaw("caches replies", cache_replies, lambda: answered(tool, json_reply([]))() * 2)
    yield flaw("keeps the last call's fields", keep_optional_fields, calls(tool, tool.maximal, tool.smallest))
    yield flaw("revalidates", revalidate, calls(tool, tool.smallest, tool.smallest))
    for status in (401, 404, 429):
        witnesses = answered(tool, json_reply({}, status))
        yield flaw(f"remembers a {status}", partial(remember, status), lambda w=witnesses: w() * 2)
