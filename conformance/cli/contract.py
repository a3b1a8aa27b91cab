"""Prints the contract, with your files laid over it, and each tool's input schema, as JSON."""

import json
from argparse import Namespace

from conformance.cli import Subparsers, options


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "contract", help="print the contract and its input schemas", description=__doc__, allow_abbrev=False
    )
    options.add_settings_options(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from conformance.contract import load
    from conformance.contract.input_schema import input_schema

    contract = load(options.settings_from(arguments).contract)
    schemas = {name: input_schema(tool) for name, tool in contract.tools.items()}
    print(json.dumps({**contract.document(), "digest": contract.digest, "input_schemas": schemas}, indent=2))
    return 0
