"""A package's files. Nothing outside its folder, and nothing over its limit, is ever read."""

import os
import re
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePosixPath, PureWindowsPath

import tomli
from msgspec import Struct

from conformance.contract.requirements import package as req
from conformance.core.errors import Obstructed
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Json, as_list, lookup, show
from conformance.targets.wasm.binary import MAX_COMPONENT_BYTES

MANIFEST = "manifest.toml"
TOOL_PREFIX = "github."
PLACEHOLDER_KEY = "placeholder_env"
MAX_MANIFEST_BYTES = 256 * 1024
MAX_SCHEMA_BYTES = 64 * 1024
MAX_PROMPT_BYTES = 16 * 1024
MAX_MANIFEST_DEPTH = 100

Table = dict[str, Json]

# The parser's memory grows with the square of a key's parts, so a long key is refused before parsing.
_KEY_PART = rb"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_DOTTED_KEY = re.compile(rb"(?:\.%b){%d}" % (_KEY_PART, MAX_MANIFEST_DEPTH))


class Digests(Struct):
    """The `--digests` file."""

    packages: dict[str, str]


class Flaw(Exception):
    """A fault in a package that ends its check. It carries the finding to report."""

    def __init__(self, requirement: str, cause: str, detail: str = "") -> None:
        super().__init__(cause)
        self.finding = Finding(requirement, cause, detail=detail)


def _invalid(detail: str) -> Flaw:
    return Flaw(req.MANIFEST, "the manifest is not valid TOML", f"{MANIFEST}: {detail}")


def _too_deep() -> Flaw:
    return Flaw(req.MANIFEST, "the manifest nests too deeply", f"the limit is {MAX_MANIFEST_DEPTH} levels")


def _is_deeper(value: Json, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    members = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(member, levels - 1) for member in members)


class Package:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def locate(self, ref: str, what: str, limit: int | None = None) -> Path:
        """Returns the file that `ref` names, or raises Flaw. `what` describes it, such as "a schema"."""
        if PureWindowsPath(ref).anchor or ".." in PurePosixPath(ref).parts or "\\" in ref or "\0" in ref:
            raise Flaw(req.REFS, f"{what} is not named by a relative path within the package", show(ref))
        path = Path(os.path.realpath(self.folder / ref))
        if not path.is_relative_to(self.folder):
            raise Flaw(req.REFS, f"{what} is a link out of the package", show(ref))
        if not (os.access(path, os.R_OK) and path.is_file()):
            raise Flaw(req.REFS, f"{what} is missing", f"the package has no readable file {show(ref)}")
        if limit is not None and (size := path.stat().st_size) > limit:
            raise Flaw(req.SIZES, f"{what} is too large", f"{ref} has {size:,} bytes; the limit is {limit:,}")
        return path

    def read_manifest(self) -> Table:
        if not os.path.lexists(self.folder / MANIFEST):
            raise Flaw(req.MANIFEST, "the manifest is missing", f"the folder has no {MANIFEST}")
        data = self.locate(MANIFEST, "the manifest", MAX_MANIFEST_BYTES).read_bytes()
        if _LONG_DOTTED_KEY.search(data):
            raise _too_deep()
        try:
            manifest = tomli.loads(data.decode("utf-8-sig"))  # IronClaw reads TOML 1.1, and tomllib 1.0
        except UnicodeDecodeError as error:
            raise _invalid(f"not UTF-8 at byte {error.start}; save the file as UTF-8") from None
        except ValueError as error:
            raise _invalid(str(error)) from None
        except RecursionError:
            raise _too_deep() from None
        if _is_deeper(manifest, MAX_MANIFEST_DEPTH):
            raise _too_deep()
        return manifest

    @property
    def manifest(self) -> Table:
        """The parsed manifest. If it is unreadable, one check reports that and the others are not run."""
        if self._manifest is None:
            raise Obstructed("the package has no readable manifest")
        return self._manifest

    @property
    def entries(self) -> list[Table]:
        tools = self.manifest.get("tools")
        return [entry for entry in as_list(tools) if isinstance(entry, dict)]

    @cached_property
    def has_placeholders(self) -> bool:
        """Whether a credential has `placeholder_env`, which marks the package as one for a later IronClaw."""
        lists = (each for entry in self.entries if isinstance(each := entry.get("credentials"), list))
        return any(isinstance(each, dict) and PLACEHOLDER_KEY in each for each in chain.from_iterable(lists))

    def entry(self, tool: str) -> Table:
        for entry in self.entries:
            if entry.get("id") == TOOL_PREFIX + tool:
                return entry
        raise Obstructed("the manifest does not declare this tool")

    def ref(self, tool: str, key: str) -> str:
        ref = self.entry(tool).get(key)
        if not isinstance(ref, str):
            raise Obstructed(f"the tool has no {key}")
        return ref

    def component(self) -> Path:
        match self.manifest.get("runtime"):
            case {"module": str(module)} if module:
                return self.locate(module, "the component")
        raise Obstructed("the manifest names no component")

    def files(self) -> dict[str, Path]:
        """Returns the manifest, and those of the files that it names which can be read."""
        found = {}
        for ref, limit in self._refs():
            try:
                found[ref] = self.locate(ref, "a file", limit)
            except Flaw:
                continue  # A check reports this.
        return found

    def _refs(self) -> list[tuple[str, int]]:
        refs: list[tuple[Json, int]] = [(MANIFEST, MAX_MANIFEST_BYTES)]
        if self._manifest is not None:
            keys = ("input_schema_ref", "output_schema_ref", "prompt_doc_ref")
            refs += [(entry.get(key), MAX_SCHEMA_BYTES) for entry in self.entries for key in keys]
            refs.append((lookup(self._manifest, "runtime.module"), MAX_COMPONENT_BYTES))
        return [(ref, limit) for ref, limit in refs if isinstance(ref, str)]

    @cached_property
    def _manifest(self) -> Table | None:
        try:
            return self.read_manifest()
        except Flaw:
            return None
