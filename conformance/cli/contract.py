"""Prints the contract, compares it with GitHub's own API descriptions, or writes entries for new tools."""

import json
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from conformance.cli import Subparsers, options
from conformance.core.errors import CannotRun
from conformance.core.escape import visible

if TYPE_CHECKING:
    from conformance.authoring.comparison import Descriptions
    from conformance.contract import Contract


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "contract", help="print the contract, check it, or add tools", description=__doc__, allow_abbrev=False
    )
    group = parser.add_argument_group(
        "task", "With neither flag, the contract and its input schemas are printed as JSON."
    )
    one = group.add_mutually_exclusive_group()
    one.add_argument(
        "--check", action="store_true", help="exit with 1 if it differs from GitHub's descriptions"
    )
    one.add_argument(
        "--add",
        metavar="OPERATION_ID",
        action="append",
        help="print a contract file with a tool for this operation, such as repos/list-tags (repeatable)",
    )
    group = parser.add_argument_group(
        "descriptions", "By default, those of github.com that come with ghconform are used."
    )
    group.add_argument(
        "--openapi", metavar="FILE", type=Path, help="use this OpenAPI description of the REST API"
    )
    group.add_argument("--graphql-schema", metavar="FILE", type=Path, help="use this GraphQL schema")
    options.add_settings_options(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from conformance.contract import load
    from conformance.contract.input_schema import input_schema

    contract = load(options.settings_from(arguments).contract)
    if arguments.graphql_schema and not arguments.check:
        raise CannotRun("--graphql-schema needs --check")
    if arguments.check:
        return _check(contract, _descriptions(arguments))
    if arguments.add:
        from conformance.authoring.entries import contract_file

        api = _descriptions(arguments).rest.for_headers(contract.api.headers)
        print(contract_file(api, arguments.add, taken=contract.tools), end="")
        return 0
    if arguments.openapi:
        raise CannotRun("--openapi needs --check or --add")
    schemas = {name: input_schema(tool) for name, tool in contract.tools.items()}
    print(json.dumps({**contract.document(), "digest": contract.digest, "input_schemas": schemas}, indent=2))
    return 0


def _descriptions(arguments: Namespace) -> "Descriptions":
    from conformance.authoring.comparison import Descriptions
    from conformance.descriptions.graphql_api import read_schema
    from conformance.descriptions.rest import pinned, read_description

    rest = read_description(arguments.openapi) if arguments.openapi else pinned()
    return Descriptions(rest, arguments.graphql_schema and read_schema(arguments.graphql_schema))


def _check(contract: "Contract", descriptions: "Descriptions") -> int:
    from conformance.authoring.comparison import SourceLocator, needless_differences

    sources = SourceLocator(contract)
    compared = {tool: descriptions.compare(tool) for tool in contract.having(lambda tool: tool.steps)}
    # An alias, or a mistake at the top of a file, would give one message many times.
    mismatches = dict.fromkeys(
        f"{sources.where(tool, each)}: {each.problem}\n  {each.advice}"
        for tool, comparison in compared.items()
        for each in comparison.mismatches
    )
    notes = [f"Unchecked: {tool.name}: {why}" for tool in compared for why in compared[tool].unchecked]
    notes += [
        f"Needless: {tool.name} states a difference in `{key}`, and none was found."
        for tool, key in needless_differences(compared)
    ]
    for line in "\n".join([*mismatches, *notes]).splitlines():
        print(visible(line))
    unchecked = sum(bool(comparison.unchecked) for comparison in compared.values())
    print(
        f"{len(mismatches)} mismatch{'es' * (len(mismatches) != 1)} with {visible(descriptions.rest.name)} "
        f"in {len(compared)} tools that make requests{f', {unchecked} of them unchecked' * bool(unchecked)}."
    )
    return int(bool(mismatches))
