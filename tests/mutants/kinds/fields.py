"""Faults in how one field is read and sent: types, numbers, enums, lists, defaults and fields together."""

import json
from itertools import combinations, permutations
from urllib.parse import parse_qsl, quote, urlencode

from conformance.core.jsonvalue import ABSENT
from tests.built_in import TOOLS
from tests.mutants.kinds.flaw import Flaw, calls, places, refuse
from tests.mutants.wrappers import DROP, When, cuts, distorts, edit_at, edits_request, on, repairs, swap

EMPTY_VALUES = (False, 0, "", [], {}, None)
JSON_TYPES = {"a string": "1", "an integer": 1, "a float": 1.0, "a boolean": True, "a list": [], "null": None}
ENUM_WORDS = sorted(
    {word for tool in TOOLS.values() for each in tool.fields.values() for word in each.values}
)
# Fields of GitHub's own API that no tool has there.
GITHUB_FIELDS = ("per_page", "direction", "since", "labels", "assignee", "state_reason", "branch", "draft")

OTHER_NAMES = {"issue_number": "number", "pr_number": "issue_number", "query": "q", "limit": "per_page"}


def flaws(tool):
    for place in places(tool):
        if place.slot.is_key:
            yield from _any_field(place)
    for place in places(tool, "integer"):
        yield from _integer(place)
    for place in places(tool, "enum"):
        yield from _enum(place)
    for place in places(tool, "names", "comments"):
        yield from _list(place)
    for place in places(tool, "comments"):
        yield from _comments(place)
    for place in places(tool, "any"):
        yield from _document(place)
    yield from _sending(tool)
    yield from _together(tool)
    yield from _unknown_fields(tool)


def _any_field(place):
    sample = place.slot.field.sample
    for value in EMPTY_VALUES:
        shown = json.dumps(value)
        yield place.edits(distorts, "empty value", f"drops {shown}", swap(value, DROP), value)
        yield place.edits(repairs, "empty value", f"reads a bad {shown} as absent", swap(value, DROP), value)
        yield place.refuses("empty value", f"refuses {shown}", _is(value), value)
    for name, value in JSON_TYPES.items():
        if type(value) is not type(sample):
            yield place.edits(repairs, "type", f"takes {name}", on(type(value), lambda _: sample), value)
    parent, _, key = place.path.rpartition(".")
    supply = repairs(parent, on(dict, lambda given: {key: sample} | given))
    yield place.flaw("default", "supplies a required field", supply, ABSENT)


def _is(wanted):
    return lambda value: type(value) is type(wanted) and value == wanted


def _integer(place):
    for top in (9, 10, 30, 50, 99, 100, 1000, 2**16 - 1, 2**31 - 1, 2**32 - 2, 2**32 - 1, 2**53, 2**63 - 1):
        over = on(int, lambda number, top=top: number > top)
        yield place.refuses("limit off", f"refuses over {top}", over, top + 1)
        clamp = on(int, lambda number, top=top: min(number, top))
        yield place.edits(distorts, "limit off", f"clamps at {top}", clamp, top + 1)
    field = place.slot.field
    for number in (-1, 0, 2**field.bits, *([field.max + 1] if field.max else [])):
        yield place.edits(repairs, "limit off", f"allows {number}", swap(number, 1), number)
    yield place.refuses("limit off", "refuses 1", _is(1), 1)
    yield place.edits(distorts, "default", "leaves out 1", swap(1, DROP), 1)
    rounds = on(int, lambda number: min(int(float(number)), 2**64 - 1))
    yield place.edits(distorts, "value altered", "rounds to a double", rounds, 2**53 + 1)


def _enum(place):
    words = place.slot.field.values
    for word in words:
        other = next(each for each in words if each != word)
        yield place.refuses("enum", f"lacks {word}", _is(word), word)
        yield place.edits(distorts, "enum", f"leaves out {word}", swap(word, DROP), word)
        yield place.edits(distorts, "enum", f"mistakes {word}", swap(word, other), word)
        if (snake := word.replace("-", "_")) != word:
            yield place.edits(repairs, "enum", f"takes {snake}", swap(snake, word), snake)
    for word in (*ENUM_WORDS, "merged", "pull-request", "PENDING", "reactions-eyes"):
        if word in ENUM_WORDS or _is_near(word, words):
            yield place.edits(repairs, "enum", f"takes {word}", swap(word, words[0]), word)
    for name, edit, spoil in (("folds case", str.swapcase, str.swapcase), ("trims", str.strip, " {}".format)):
        yield place.edits(repairs, "enum", name, on(str, edit), spoil(words[0]))


def _is_near(word, words):
    neighbour = {"merged": "closed", "pull-request": "pr", "PENDING": "APPROVE"}.get(word, "reactions")
    return neighbour in words


def _list(place):
    def items(count):
        if place.slot.field.type == "names":
            return [f"n{index}" for index in range(count, 0, -1)]
        return [place.slot.field.sample[0] | {"body": f"n{index}"} for index in range(count, 0, -1)]

    for count in (1, 9, 10, 50, 99):
        longer = on(list, lambda value, count=count: len(value) > count)
        yield place.refuses("limit off", f"refuses over {count} items", longer, items(count + 1))
        yield place.edits(distorts, "list", f"sends {count} items", cuts(list, count), items(count + 1))
    for count in (10, 100):
        yield place.edits(repairs, "limit off", f"allows {count + 1}", cuts(list, count), items(count + 1))
    edits = {
        "sorts": lambda value: sorted(value, key=json.dumps),
        "reverses": lambda value: value[::-1],
        "drops repeats": lambda value: list({json.dumps(item): item for item in value}.values()),
    }
    for name, edit in edits.items():
        yield place.edits(distorts, "list", name, on(list, edit), items(2) * 2)
    spoiled = "" if place.slot.field.type == "names" else items(1)[0] | {"body": ""}
    for name, edit, witness in (
        (
            "checks only the ends",
            lambda value: value[:: max(len(value) - 1, 1)],
            [*items(1), spoiled, *items(1)],
        ),
        ("checks only five items", lambda value: value[:5], [*items(5), spoiled]),
    ):
        hide = on(list, lambda value, edit=edit: edit(value) if len(value) <= 10 else value)
        yield place.edits(repairs, "list", name, hide, witness)
    if place.slot.field.type == "names":
        split = on(list, lambda value: [part for item in value for part in str(item).split(",")])
        yield place.edits(distorts, "list", "splits at commas", split, ["a,b"])


def _comments(place):
    spots = {"position": 1, "line": 5, "side": "RIGHT", "start_line": 2, "start_side": "LEFT"}
    text = {"path": "a", "body": "b"}
    for size in range(len(spots) + 1):
        for keys in combinations(spots, size):

            def allow(comment, keys=keys):
                given = {key for key in spots if comment.get(key) is not None}
                kept = {key: value for key, value in comment.items() if key not in spots}
                return kept | {"position": 1} if given == set(keys) else comment

            witness = [text | {key: spots[key] for key in keys}]
            name = f"allows the place {'+'.join(keys) or 'nowhere'}"
            yield place.flaw("rule missing", name, repairs("comments.*", on(dict, allow)), witness)
    span = text | {"line": 5, "side": "RIGHT", "start_line": 2, "start_side": "RIGHT"}
    for name, test, change in (
        ("a backward range", lambda c: c["start_line"] > c["line"], {"start_line": 6}),
        ("a range of one line", lambda c: c["start_line"] == c["line"], {"start_line": 5}),
        ("a range across sides", lambda c: c["start_side"] != c["side"], {"start_side": "LEFT"}),
    ):

        def offends(call, test=test):
            return call.is_valid and any(
                comment.get("start_line") and test(comment) for comment in call.values.get("comments") or ()
            )

        yield place.flaw("rule too many", f"refuses {name}", When(offends, refuse), [span | change])


def _document(place):
    """`inputs` and `body_json` hold any JSON."""
    for value in (False, True, 0, 1.5, "", None, [], {}, " a ", 2**53 + 1):
        for how, new in (("drops", DROP), ("stringifies", json.dumps(value))):
            edit = on(dict, lambda given, value=value, new=new: _each_value(given, swap(value, new)))
            yield place.edits(distorts, "value altered", f"{how} an inner {value!r}", edit, {"a": value})
    for count in (10, 25):
        many = on(dict, lambda given, count=count: len(given) > count)
        witness = {f"k{index}": "v" for index in range(count + 1)}
        yield place.refuses("rule too many", f"refuses over {count} keys", many, witness)
    for name, edit, key in (("folds", str.lower, "A"), ("trims", str.strip, " a")):
        rename = on(dict, lambda given, edit=edit: {edit(key): value for key, value in given.items()})
        yield place.edits(distorts, "value altered", f"{name} inner keys", rename, {key: "v"})
    forget = on(dict, lambda given: edit_at(given, "__proto__", lambda _: DROP))
    yield place.edits(distorts, "value altered", "loses __proto__", forget, {"__proto__": "v"})


def _each_value(given, edit):
    return {key: new for key, value in given.items() if (new := edit(value)) is not DROP}


def edits_sent(edit):
    """`edit` takes and gives what a request sends: its query's pairs or its body."""

    def change(request):
        if request["body"]:
            return {"body": json.dumps(edit(json.loads(request["body"])))}
        path, _, query = request["url"].partition("?")
        pairs = edit(dict(parse_qsl(query, keep_blank_values=True)))
        return {"url": f"{path}?{urlencode(pairs, quote_via=quote)}" if pairs else path}

    return edits_request(change)


def _sending(tool):
    witnesses = calls(tool, tool.smallest, tool.maximal)
    for name, field in tool.fields.items():
        key = field.sent_as or name
        edits = {
            "is not sent": lambda sent, key=key: edit_at(sent, key, lambda _: DROP),
            "is renamed": lambda sent, key=key: {f"{k}s" if k == key else k: v for k, v in sent.items()},
            "is sent as a string": lambda sent, key=key: edit_at(sent, key, str),
        }
        for label, edit in edits.items():
            yield Flaw("parameter", label, edits_sent(edit), witnesses, name)
        for value in (None, "", field.sample, *([False] if field.type == "boolean" else [])):
            behave = edits_sent(lambda sent, key=key, value=value: {key: value} | sent)
            yield Flaw("default", f"sends {value!r} when absent", behave, witnesses, name)
        if field.default is not None:
            for label, value in (("has another default", field.sample), ("has no default", DROP)):
                behave = When(
                    lambda call, name=name: call.values.get(name) is None,
                    edits_sent(lambda sent, key=key, value=value: edit_at(sent, key, lambda _: value)),
                )
                yield Flaw("default", label, behave, witnesses, name)


def _together(tool):
    """One field goes wrong only beside another, or beside one value of another."""
    optional = [name for name in tool.maximal if not tool.fields[name].required]
    for name, other in permutations(tool.maximal, 2):
        field = tool.fields[other]
        values = field.values or ([True, False] if field.type == "boolean" else [None])
        for value in values if name in optional and (other in optional or values != [None]) else ():

            def beside(call, name=name, other=other, value=value):
                given = call.values.get(other)
                return given is not None and value in (None, given) and name in call.values and call.is_valid

            params = tool.maximal if value is None else tool.maximal | {other: value}
            label = f"is dropped beside {other}" + ("" if value is None else f"={value}")
            behave = When(beside, distorts(name, lambda _: DROP))
            yield Flaw("fields together", label, behave, calls(tool, params), name)
    for pair in (("head", "base"), ("branch", "from_ref"), ("committer", "author"), ("owner", "repo")):
        if set(pair) <= tool.maximal.keys():

            def same(call, pair=pair):
                first, second = map(call.values.get, pair)
                return first is not None and first == second and call.is_valid

            params = tool.maximal | {pair[0]: tool.maximal[pair[1]]}
            yield Flaw(
                "fields together",
                f"may not equal {pair[1]}",
                When(same, refuse),
                calls(tool, params),
                pair[0],
            )


def _unknown_fields(tool):
    for name in ("action", "number", "pull_number", "_meta", *GITHUB_FIELDS):
        if name not in tool.fields and (name not in GITHUB_FIELDS or _github_has(tool, name)):
            witness = calls(tool, tool.smallest | {name: 1})
            yield Flaw("unknown field", f"ignores {name}", repairs(name, lambda _: DROP), witness)
    for name, value in tool.maximal.items():
        first, *rest = name.split("_")
        spellings = {"camelCase": first + "".join(map(str.title, rest))}
        spellings |= {"capitals": name.title()} if name == next(iter(tool.fields)) else {}
        spellings |= {"another name": OTHER_NAMES[name]} if name in OTHER_NAMES else {}
        for label, spelling in spellings.items():

            def rename(given, name=name, spelling=spelling):
                renamed = {name if key == spelling else key: value for key, value in given.items()}
                return renamed if len(renamed) == len(given) else given

            params = {key: held for key, held in tool.maximal.items() if key != name} | {spelling: value}
            if spelling not in tool.fields:
                yield Flaw(
                    "unknown field", f"is taken under {label}", repairs("", rename), calls(tool, params), name
                )


def _github_has(tool, name):
    return name in {
        "list_issues": ("direction", "since"),
        "list_issue_comments": ("since",),
        "list_repos": ("direction", "since"),
        "create_issue": ("assignee",),
        "update_issue": ("assignee", "state_reason"),
        "update_pull_request": ("draft", "labels"),
        "get_file_content": ("branch",),
    }.get(tool.name, ()) or (name == "per_page" and "limit" in tool.fields)
