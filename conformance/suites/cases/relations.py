"""Tries params that are related, such as a body that repeats the title, which a guest may wrongly tidy."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import PurePosixPath

from conformance.contract import Tool
from conformance.contract.model import Params
from conformance.contract.stock import stock_case
from conformance.core.cases import Case
from conformance.core.jsonvalue import dump
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.real_values import FREE_TEXT_POOLS, pool_named, subjects_of, with_valid_changes

# In these templates `{}` is another param's value, `{swapped}` is that in the other case, and `{own}` is the
# param's own value.
_NAME_TEMPLATES: tuple[str, ...] = ("{}", "{swapped}", "{}/{own}", "{}:{own}", "{own}-{}")
_TEXT_TEMPLATES = (
    "{}", "{swapped}", "{}\n\n{own}", "# {}\n\n{own}", "## {}\r\n{own}",
    "{}: {own}", "[{}] {own}", "{own}\n\n{}",
)  # fmt: skip
_MENTIONS = {
    "number": ("{own} (#{})", "Closes #{}", "#{} {own}"),
    "account": ("@{} {own}", "{own}\n\ncc @{}"),
}


def relation_checks(tool: Tool) -> Iterator[Check]:
    if tool.access != "local" and any(
        field.type in ("string", "names") and field.form != "name" for field in tool.fields.values()
    ):
        id = f"values/{tool.name}/one-in-another"
        yield CaseCheck(id, tool.name, partial(_related, id, tool))
    if tool.access == "write" and _other_choices(tool) and set(subjects_of(tool).values()) - {"number"}:
        id = f"values/{tool.name}/beside-each-choice"
        yield CaseCheck(id, tool.name, partial(_beside_each_choice, id, tool))
    if {"path", "file"} <= set(subjects_of(tool).values()):
        id = f"values/{tool.name}/each-kind-of-file"
        yield CaseCheck(id, tool.name, partial(_each_kind_of_file, id, tool))
    for name, field in tool.fields.items():
        if field.type == "comments":
            id = f"values/{tool.name}/{name}/crossed"
            yield CaseCheck(id, tool.name, partial(_crossed_comments, id, tool, name))


def _related(id: str, tool: Tool) -> Iterator[Case]:
    subjects, calls = subjects_of(tool), {dump(tool.maximal): tool.maximal}
    targets = [name for name in subjects if subjects[name] != "number" and tool.fields[name].form != "name"]
    texts = [name for name in targets if subjects[name] in (*FREE_TEXT_POOLS, "query")]
    names = [name for name in targets if name not in texts]
    for source, subject in subjects.items():
        value = _first(tool.maximal[source])
        in_names = () if subject in (*FREE_TEXT_POOLS, "number", "repository") else _NAME_TEMPLATES
        in_texts = _MENTIONS.get(subject) or (
            _TEXT_TEMPLATES[:1] if subject == "repository" else _TEXT_TEMPLATES
        )
        if tool.access == "read":  # A guest is less likely to tidy a filter, so reads get fewer forms.
            in_names, in_texts = in_names[:2], in_texts[:1]
        for group, forms in ((texts, in_texts), (names, in_names)):
            for form in forms:
                changes = {}
                for name in (name for name in group if name != source):
                    own = tool.maximal[name]
                    text = form.format(value, swapped=value.swapcase(), own=_first(own))
                    changes[name] = [text, *own[1:]] if isinstance(own, list) else text
                params = with_valid_changes(tool, tool.maximal, changes)
                calls[dump(params)] = params
    return (stock_case(id, tool, params) for params in calls.values())


def _other_choices(tool: Tool) -> list[Params]:
    """The values of enums and booleans that the maximal call does not use."""
    return [
        {name: value}
        for name, field in tool.fields.items()
        for value in ((False,) if field.type == "boolean" else field.values[:-1])
    ]


def _beside_each_choice(id: str, tool: Tool) -> Iterator[Case]:
    pools = {
        name: pool_named(subject)
        for name, subject in subjects_of(tool).items()
        if tool.fields[name].type == "string" and tool.fields[name].form != "name"
    }
    for number in range(max(map(len, pools.values()), default=1)):
        picks = {name: pool[(number + place) % len(pool)] for place, (name, pool) in enumerate(pools.items())}
        params = with_valid_changes(tool, tool.maximal, picks)
        yield from (stock_case(id, tool, params | choice) for choice in _other_choices(tool))


def _each_kind_of_file(id: str, tool: Tool) -> Iterator[Case]:
    """Crosses each content with each file extension, since a guest may alter some kinds of file."""
    fields = {subject: name for name, subject in subjects_of(tool).items()}
    named = (with_valid_changes(tool, tool.maximal, {fields["path"]: path}) for path in pool_named("path"))
    by_ending = {PurePosixPath(str(params[fields["path"]])).suffix: params for params in named}
    for params, content in product(by_ending.values(), pool_named("file")):
        yield stock_case(id, tool, params | {fields["file"]: content})


def _crossed_comments(id: str, tool: Tool, name: str) -> Iterator[Case]:
    """Puts every real text on one line, for each way to name a line, and then one text on all lines."""
    field, texts = tool.fields[name], pool_named("prose")
    sides = [dict.fromkeys(("side", "start_side"), side) for side in ("LEFT", "RIGHT")]
    places = [
        {key: side.get(key, value) for key, value in comment.items()}
        for comment in field.example
        for side in sides
    ]
    places += [place | {"start_line": place["line"]} for place in places if "start_line" in place]
    lists = [[place | {"body": text} for text in texts] for place in places]
    lists += [[place | {"body": text} for place in places] for text in (tool.maximal.get("body", "a"), "a")]
    choices = [{}, *_other_choices(tool)]
    for number, comments in enumerate(lists):
        yield stock_case(
            id, tool, tool.maximal | choices[number % len(choices)] | {name: comments[: field.max]}
        )


def _first(value: object) -> str:
    return str(value[0] if isinstance(value, list) else value)
