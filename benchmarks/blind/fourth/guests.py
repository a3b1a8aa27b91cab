"""Writes a copy of the reference guest or of the JavaScript example, with one patch applied."""

import ast
import re
import shutil
from pathlib import Path
from textwrap import indent

from benchmarks.blind.fourth import Edit, Patch

PACKAGE = "patched_guest"
NODE_TOOLS = (
    *("get_authenticated_user", "get_repo", "get_issue", "list_releases", "create_issue_comment"),
    *("list_issue_comments", "remove_issue_label", "list_branches", "get_file_content"),
)

_PROJECT = Path(__file__).resolve().parents[3]
_WRAP_TOOL = {
    "Python": """
from functools import partial

from msgspec.structs import replace

TOOLS = tuple(
    replace(tool, run=partial({wrapper}, tool.run)) if tool.name == "{tool}" else tool for tool in TOOLS
)
""",
    "JavaScript": """
const wrapped = TOOLS.get("github.{tool}");
wrapped[1] = {wrapper}.bind(null, wrapped[1]);
""",
}


def write_guest(patch: Patch, folder: Path) -> str:
    """Returns the flag that names the guest to a harness that runs in this folder."""
    guest = folder / PACKAGE
    in_python = patch.language == "Python"
    original = _PROJECT / ("reference_impl/guest" if in_python else "examples/node")
    shutil.copytree(original, guest, ignore=shutil.ignore_patterns("__pycache__"))
    for edit in patch.edits:
        file = guest / edit.file
        file.touch()
        file.write_text(_edited(file.read_text("utf-8"), edit, patch), "utf-8")
    if in_python:
        for file in guest.rglob("*.py"):
            file.write_text(file.read_text("utf-8").replace("reference_impl.guest", PACKAGE), "utf-8")
        return f"--python={PACKAGE}:guest"
    _add_node_tools(guest / "tools.mjs")
    return f"--exec=node {PACKAGE}/guest.mjs"


def _add_node_tools(file: Path) -> None:
    source = file.read_text("utf-8")
    place = source.index("export const schema")
    more = Path(__file__).with_name("more_tools.mjs").read_text("utf-8")
    file.write_text(f"{source[:place]}{more}\n{source[place:]}", "utf-8")


def _edited(source: str, edit: Edit, patch: Patch) -> str:
    if edit.start_of:
        insert = _insert_in_python if patch.language == "Python" else _insert_in_javascript
        return insert(source, edit.start_of, edit.code)
    wrapping = _WRAP_TOOL[patch.language].format(wrapper=edit.wrapper, tool=patch.tool)
    return f"{source}\n\n{edit.code}\n{wrapping if edit.wrapper else ''}".lstrip()


def _insert_in_python(source: str, function: str, code: str) -> str:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef) and node.name == function:
            first = node.body[1 if ast.get_docstring(node) else 0]
            lines = source.split("\n")
            lines.insert(first.lineno - 1, indent(code, " " * first.col_offset))
            return "\n".join(lines)
    raise LookupError(f"the guest has no function {function} to patch")


def _insert_in_javascript(source: str, function: str, code: str) -> str:
    if not (heading := re.search(rf"function {function}\(.*\{{\n", source)):
        raise LookupError(f"the guest has no function {function} to patch")
    return source[: heading.end()] + indent(code, "  ") + source[heading.end() :]
