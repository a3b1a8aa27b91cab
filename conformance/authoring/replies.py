"""Compares what a tool reads from a reply with the replies that GitHub describes."""

from collections.abc import Iterator, Sequence

from conformance.authoring.mismatch import Mismatch, Place, nearest
from conformance.authoring.values import branches_of, other_values, takes_anything
from conformance.contract.compaction import KeptFields
from conformance.contract.model import Tool
from conformance.contract.steps import Capture, Step
from conformance.core.shape import Shape


def reply_mismatches(step: Step, shapes: Sequence[Shape], place_of_takes: Place) -> Iterator[Mismatch]:
    """Yields the mismatches between what a step reads from its reply and what GitHub describes.

    `shapes` are those of the step's successful replies. There is none if GitHub sends no JSON.
    """
    for name, capture in step.takes.items():
        yield from _taken_mismatches(shapes, capture, f"takes.{name}", (*place_of_takes, name))
    if step.is_last and not step.graphql:
        yield from _output_mismatches(step.tool, shapes)


def _output_mismatches(tool: Tool, shapes: Sequence[Shape]) -> Iterator[Mismatch]:
    compaction, branches = tool.compaction, _all_branches(shapes)
    expected = compaction.whole.holder if compaction else tool.reply
    if not branches:
        if compaction:
            yield Mismatch(
                "keeps", ("keeps",), "GitHub describes no JSON in this reply, so nothing can be kept."
            )
    elif expected == "list" and not _items(shapes):
        lists = [key for each in branches for key, inner in each.fields.items() if _items([inner])]
        advice = f"`envelope: {{items: {lists[0]}}}`" if lists and compaction else "`reply: object`"
        yield Mismatch("reply", ("reply",), f"GitHub replies with an object, not a list. Write {advice}.")
    elif expected == "object" and all(each.kind == "array" for each in branches):
        advice = "It has no envelope." if tool.envelope else "Write `reply: list`."
        yield Mismatch("reply", ("reply",), f"GitHub replies with a list, not an object. {advice}")
    elif compaction and (key := compaction.items_key):
        around = compaction.whole._replace(
            nested={k: v for k, v in compaction.whole.nested.items() if k != key}
        )
        yield from _kept_mismatches(around, shapes, "envelope", "")
        if items := _items(_held(shapes, key)):
            yield from _kept_mismatches(compaction.item, items, "keeps", "")
        else:
            lists = [name for each in branches for name, inner in each.fields.items() if _items([inner])]
            problem = f"GitHub's reply has no list `{key}`.{nearest(key, lists)}"
            yield Mismatch("envelope.items", ("envelope", "items"), problem)
    elif compaction:
        yield from _kept_mismatches(
            compaction.item, _items(shapes) if expected == "list" else shapes, "keeps", ""
        )


def _kept_mismatches(
    kept: KeptFields, shapes: Sequence[Shape], key_in_entry: str, prefix: str
) -> Iterator[Mismatch]:
    """Yields a mismatch for each kept field that GitHub's reply lacks, or holds in another form."""
    for key in (*kept.plain, *kept.nested):
        path, held, inner = prefix + key, _held(shapes, key), kept.nested.get(key)
        problem, is_minor = "", False
        if not held:
            problem = _no_such_field(shapes, path)
        elif inner is None or any(map(takes_anything, held)):
            continue
        elif inner.holder == "list" and not _items(held):
            problem = f"`{path}` is no list in GitHub's reply. Write it without `[]`."
        elif inner.holder != "list" and not any(each.kind == "object" for each in _all_branches(held)):
            advice = f" Write `{key}[]`." if _items(held) else ""
            problem = f"`{path}` is no object in GitHub's reply.{advice}"
        else:
            is_list = inner.holder == "list"
            yield from _kept_mismatches(inner, _items(held) if is_list else held, key_in_entry, f"{path}.")
            if inner.holder != "object or null" and any(each.nullable for each in held):
                # A contract has no mark for a list that may be null.
                problem, is_minor = f"GitHub may send null as `{path}`, and the call then fails.", is_list
                problem += "" if is_list else f" Write `{key}?`."
        if problem:
            yield Mismatch(f"{key_in_entry}.{path}", (key_in_entry,), problem, is_minor)


def _taken_mismatches(
    shapes: Sequence[Shape], capture: Capture, subject: str, place: Place
) -> Iterator[Mismatch]:
    """Yields a mismatch if a value that a step takes from its reply is absent or has another type."""
    for count, key in enumerate(capture.place, 1):
        if not (held := _items(shapes) if isinstance(key, int) else _held(shapes, key)):
            yield Mismatch(subject, place, _no_such_field(shapes, ".".join(map(str, capture.place[:count]))))
            return
        shapes = held
    branches = _all_branches(shapes)
    if not any(each.json_type == capture.type or takes_anything(each) for each in branches):
        problem = (
            f"`{capture.at}` has the type {branches[0].json_type} in GitHub's reply, not {capture.type}."
        )
        yield Mismatch(subject, place, problem)


def _no_such_field(shapes: Sequence[Shape], path: str) -> str:
    known = [key for each in _all_branches(shapes) for key in each.fields]
    return f"GitHub's reply has no `{path}`.{nearest(path.rpartition('.')[2], known)}"


def _held(shapes: Sequence[Shape], key: str) -> list[Shape]:
    """Returns the shapes of what any of `shapes` may hold under this key."""
    branches = _all_branches(shapes)
    if named := [each.fields[key] for each in branches if key in each.fields]:
        return named
    # GitHub describes a user that may be missing as a union with "Empty Object". That must not allow any key.
    if any(each.fields for each in branches):
        return []
    return [other for each in branches if (other := each if takes_anything(each) else other_values(each))]


def _items(shapes: Sequence[Shape]) -> list[Shape]:
    return [each.item for each in _all_branches(shapes) if each.kind == "array"]


def _all_branches(shapes: Sequence[Shape]) -> list[Shape]:
    return [branch for shape in shapes for branch in branches_of(shape)]
