"""Reads a call's params from the command line, a file or standard input."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any, BinaryIO

from reference_impl.catalog import find_tool
from reference_impl.cli.terminal import UsageError
from reference_impl.guest.jsontext import NOT_JSON

MAX_PARAMS_BYTES = 32 * 2**20


def read_params(options: Namespace) -> Any:
    if options.params is not None and options.file is not None:
        raise UsageError("Give the params as JSON or with --file, not both.")
    if "-" in (options.params, options.file):
        return _decode(_read_capped(sys.stdin.buffer), "on standard input")
    if options.file is not None:
        with Path(options.file).open("rb") as file:
            return _decode(_read_capped(file), f"in {options.file}")
    if options.params is not None:
        return _decode(os.fsencode(options.params), "on the command line (a file needs --file)")
    tool = find_tool(options.tool)
    if tool is None or not tool.fields or sys.stdin.isatty():
        return {}
    return _decode(_read_capped(sys.stdin.buffer) or b"{}", "on standard input")


def _read_capped(stream: BinaryIO) -> bytes:
    raw = stream.read(MAX_PARAMS_BYTES + 1)
    if len(raw) > MAX_PARAMS_BYTES:
        raise UsageError(f"The params are over {MAX_PARAMS_BYTES // 2**20} MiB.")
    return raw


def _decode(raw: bytes, place: str) -> Any:
    try:
        return json.loads(raw)
    except NOT_JSON as error:
        raise UsageError(f"The params {place} are not JSON: {error}") from None
