"""The commands that never reach GitHub."""

import json
import shutil
import sys
import textwrap
from argparse import Namespace

from reference_impl import catalog
from reference_impl.cli.terminal import UsageError, print_json, say
from reference_impl.guest.schema import input_schema
from reference_impl.guest.tools import AREAS, TOOLS
from reference_impl.line_protocol import Server
from reference_impl.package.manifest import MODULE_PATH
from reference_impl.package.prompts import prompt


def serve(_options: Namespace) -> int:
    Server(sys.stdin.buffer, sys.stdout.buffer, sys.stderr).run()
    return 0


def list_tools(options: Namespace) -> int:
    if options.json:
        rows = [
            {
                "name": tool.name,
                "area": area,
                "access": tool.access.value,
                "permission": catalog.permission(tool),
                "description": tool.description,
            }
            for area, tools in AREAS.items()
            for tool in tools
        ]
        print_json(json.dumps(rows))
        return 0
    name_width = max(map(len, TOOLS))
    columns = shutil.get_terminal_size((200, 0)).columns
    for area, tools in AREAS.items():
        print(area)
        for tool in tools:
            start = f"  {tool.name:{name_width}}  {catalog.permission(tool):5}  "
            print(
                start + textwrap.shorten(tool.description, max(columns - len(start), 30), placeholder="...")
            )
    return 0


def show(options: Namespace) -> int:
    tool = catalog.find_tool(options.tool)
    if tool is None:
        raise UsageError(f"{options.tool}: {catalog.describe_unknown(options.tool)} See `ghtools list`.")
    if options.schema:
        print_json(json.dumps(input_schema(tool)))
    else:
        print(prompt(tool), end="")
    return 0


def export(options: Namespace) -> int:
    from reference_impl.package import export as exporter

    try:
        paths = exporter.export(options.folder, options.module, placeholder_env=options.placeholder_env)
    except exporter.ExportRefused as refusal:
        raise UsageError(refusal) from None
    say(f"Wrote {len(paths)} files to {options.folder}.")
    if not (options.folder / MODULE_PATH).exists():
        say(f"The manifest names {MODULE_PATH}, which is not there: add a component with --module FILE.")
    return 0
