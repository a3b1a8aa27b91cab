"""Writes the pages of docs/reference from the code. Run `python docs/make_reference.py` after a change.

Flags come from the parsers, and requirements from their declarations. The keys of files, with their types and
defaults, come from the types that read them, and reference/meanings.yaml says what each key means.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import msgspec
import yaml

from conformance import cli, pytest_plugin
from conformance.app.arguments_file import ArgumentsFile
from conformance.contract.loading import file_schema
from conformance.contract.requirements import REQUIREMENTS
from conformance.core.settings import Settings
from conformance.engine.known_failures import KnownFailuresFile
from conformance.reports import json_report
from conformance.reports.allow_list import AllowList
from conformance.suites.cases.file_format import CaseFile
from reference_impl import cli as ghtools

FOLDER = Path(__file__).resolve().parent / "reference"
MEANINGS = yaml.safe_load((FOLDER / "meanings.yaml").read_text("utf-8"))
NOTICE = "<!-- `python docs/make_reference.py` writes this page. Edit the code or meanings.yaml instead. -->"
TYPE_NAMES = {"string": "text", "integer": "integer", "number": "number", "boolean": "boolean"}

Schema = dict[str, Any]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def from_plain_text(text: str) -> str:
    """Sets a terminal's text as Markdown, with its flags and globs as code."""
    code = r"`[^`]*`|(?<![\w-])--[a-z][a-z-]*|[^\s(]*[*<\[]\S*(?<![.,;)])"
    return re.sub(code, lambda match: f"`{match[0].strip('`')}`", " ".join(text.split()))


def link(heading: str) -> str:
    return f"[{heading}](#{re.sub(r'[^a-z0-9 -]', '', heading.lower()).replace(' ', '-')})"


def spelling(action: argparse.Action) -> str:
    value = f"[{action.metavar}]" if action.nargs == "?" else action.metavar
    if isinstance(action, argparse.BooleanOptionalAction):
        return f"`--[no-]{action.option_strings[0][2:]}`"
    return "`" + " ".join(filter(None, [", ".join(action.option_strings), value])) + "`"


def subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    [action] = (action for action in parser._actions if isinstance(action, argparse._SubParsersAction))
    return {command.prog: command for command in action.choices.values()}


def command_sections(parser: argparse.ArgumentParser) -> Iterator[str]:
    """Describes each flag under the first command that has it. Later commands point there."""
    described_under: dict[tuple[str, str | None], str] = {}
    for name, command in subcommands(parser).items():
        yield f"### {name}"
        yield from_plain_text(command.description or "")
        shared: dict[str, list[str]] = {}
        for group in command._action_groups:
            rows = []
            for action in group._group_actions:
                owner = described_under.setdefault((spelling(action), action.help), name)
                if action.dest == "help":
                    continue
                if owner == name or not action.option_strings:
                    rows.append([spelling(action), from_plain_text(action.help % vars(action))])
                else:
                    shared.setdefault(owner, []).append(f"`{action.option_strings[0]}`")
            if rows:
                if group not in (command._positionals, command._optionals):
                    title = f"**{group.title[0].upper()}{group.title[1:]}.**"
                    yield f"{title} {from_plain_text(group.description or '')}".strip()
                yield table(["Argument" if group is command._positionals else "Flag", "Meaning"], rows)
        for owner, flags in shared.items():
            yield f"As described under {link(owner)}, it takes {', '.join(flags)}."


def plugin_options() -> dict[str, str]:
    """Maps each settings key to the plugin's option for it, by noting what the plugin tells pytest."""
    options = {}

    def addoption(name: str, metavar: str = "", **_: object) -> None:
        options[name.removeprefix("--ghconform-")] = f"`{name}{metavar and '='}{metavar}`"

    pytest_plugin.pytest_addoption(SimpleNamespace(getgroup=lambda *_: SimpleNamespace(addoption=addoption)))
    return options


def commands_page() -> Iterator[str]:
    texts, options = MEANINGS["commands"], plugin_options()
    parsers = cli.build_parser(), ghtools.build_parser()[0]
    yield "# Commands and flags"
    yield texts["introduction"]
    for parser in parsers:
        yield f"## {parser.prog}"
        yield from_plain_text(f"{parser.description} {parser.epilog}")
        yield " · ".join(map(link, subcommands(parser)))
        yield from command_sections(parser)
    yield "## Settings and pytest options"
    yield texts["settings"]
    keys = msgspec.json.schema(Settings)["$defs"]["Settings"]["properties"]
    rows = ([f"`{key}`", type_of(schema, {}), options.get(key, "")] for key, schema in keys.items())
    yield table(["Key", "Type", "Option of pytest"], rows)
    yield "## Environment variables"
    yield table(["Variable", "Meaning"], ([f"`{name}`", text] for name, text in texts["variables"].items()))


def requirements_page() -> Iterator[str]:
    texts = MEANINGS["requirements"]
    by_prefix = groupby(REQUIREMENTS.values(), lambda requirement: requirement.id.partition("-")[0])
    groups = {prefix: list(requirements) for prefix, requirements in by_prefix}
    match_meanings("requirements.groups", groups, texts["groups"])
    headings = {prefix: f"{prefix}: {title}" for prefix, title in texts["groups"].items()}
    yield "# Requirements"
    yield texts["introduction"]
    yield "\n".join(f"- {link(heading)}" for heading in headings.values())
    for prefix, heading in headings.items():
        yield f"## {heading}"
        rows = ([each.id, each.level, from_plain_text(each.text)] for each in groups[prefix])
        yield table(["Id", "Level", "Requirement"], rows)


def match_meanings(place: str, in_code: Iterable[str], explained: Iterable[str]) -> None:
    if odd := sorted(set(in_code) ^ set(explained)):
        sys.exit(f"docs/reference/meanings.yaml, under {place}: add or remove {', '.join(odd)}.")


def without_null(schema: Schema) -> Schema:
    others = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
    return schema | {"anyOf": []} | without_null(others[0]) if len(others) == 1 else schema


def type_of(schema: Schema, names: dict[str, str]) -> str:
    """Says a type in words. `names` has the words for each type that a schema may refer to."""
    schema = without_null(schema)
    if "$ref" in schema:
        return names.get(schema["$ref"].rpartition("/")[2], "mapping")
    if schema.get("anyOf"):
        return " or ".join(type_of(each, names) for each in schema["anyOf"] if each != {"type": "null"})
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if schema.get("type") == "array":
        return f"list (each item: {type_of(schema['items'], names)})" if schema.get("items") else "list"
    if schema.get("type") == "object":
        values = schema.get("additionalProperties")
        return f"mapping (each value: {type_of(values, names)})" if values else "mapping"
    return TYPE_NAMES.get(schema.get("type", ""), "any value")


def default_of(schema: Schema, is_required: bool) -> str:
    default = without_null(schema).get("default")
    if is_required:
        return "required"
    if default in (None, "", [], (), {}):
        return ""
    return f"`{default if isinstance(default, str) else json.dumps(default)}`"


def format_schemas() -> dict[str, dict[str, Schema]]:
    """Gives each format's types by name."""
    contract = file_schema()
    return {
        "contract": {"ContractFile": contract, **contract["$defs"]},
        "cases": msgspec.json.schema(CaseFile)["$defs"],
        "known-failures": msgspec.json.schema(KnownFailuresFile)["$defs"],
        "arguments": msgspec.json.schema(ArgumentsFile)["$defs"],
        "allow-list": msgspec.json.schema(AllowList)["$defs"],
        "report": json_report.schema()["$defs"],
    }


def formats_page() -> Iterator[str]:
    texts = MEANINGS["formats"]
    schemas = format_schemas()
    yield "# File formats"
    yield texts["introduction"]
    yield "\n".join(f"- {link(texts[name]['title'])}" for name in schemas)
    for name, types in schemas.items():
        parts = texts[name]["types"]
        names = {key: type_of(each, {}) for key, each in types.items() if "enum" in each}
        names |= {key: link(part["title"]) for key, part in parts.items() if "title" in part}
        yield f"## {texts[name]['title']}"
        yield texts[name]["introduction"]
        for type_name, part in parts.items():
            if "title" in part:
                yield f"### {part['title']}"
            keys, required = types[type_name]["properties"], types[type_name]["required"]
            if base := part.get("extends"):
                inherited = [key for key in keys if key in parts[base]["keys"] and key not in part["keys"]]
                yield f"These keys are as in a {names[base]}: {', '.join(f'`{key}`' for key in inherited)}."
                keys = {key: schema for key, schema in keys.items() if key not in inherited}
            match_meanings(f"formats.{name}.types.{type_name}.keys", keys, part["keys"])
            rows = (
                [f"`{key}`", type_of(keys[key], names), default_of(keys[key], key in required), meaning]
                for key, meaning in part["keys"].items()
            )
            yield table(["Key", "Type", "Default", "Meaning"], rows)


def pages() -> dict[Path, str]:
    parts = {
        "commands.md": commands_page(),
        "requirements.md": requirements_page(),
        "formats.md": formats_page(),
    }
    return {
        FOLDER / name: "\n\n".join([NOTICE, *map(str.strip, page)]) + "\n" for name, page in parts.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
