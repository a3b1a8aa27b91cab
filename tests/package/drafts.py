"""The reference's exported package, open to edits, and what the package checks say of it."""

import hashlib
import json
import tomllib
from contextlib import closing, suppress
from functools import cache

import tomli_w

from conformance.core.errors import NotApplicable
from conformance.targets.package import PackageTarget
from reference_impl.package.export import package_files
from tests.built_in import package_checks
from tests.wasm.components import component

MODULE = "wasm/github_tool.wasm"
SOURCE = "wasm-src/src/lib.rs"
SOURCE_DIGEST = hashlib.sha256(b"src/lib.rs\0fn main() {}\n\0").hexdigest()


def schema_path(tool):
    return f"schemas/github/{tool}.input.v1.json"


def prompt_path(tool):
    return f"prompts/github/{tool}.md"


@cache
def _files():
    return package_files() | {MODULE: component(), SOURCE: b"fn main() {}\n"}


@cache
def _manifest_as_json():
    return json.dumps(tomllib.loads(_files()["manifest.toml"].decode()))


class Draft:
    """Edits to `manifest` and to what `schema` returns are saved before the checks run."""

    def __init__(self, parent, validator):
        self.folder = parent / "my package"
        self.digests = parent / "digests.toml"
        self._validator = validator
        self._schemas = {}
        for path, content in _files().items():
            self.write(path, content)
        self.manifest = json.loads(_manifest_as_json())
        self.write_for(later=False)
        self.record(SOURCE_DIGEST)

    def entry(self, tool):
        return next(entry for entry in self.manifest["tools"] if entry["id"] == f"github.{tool}")

    def credential(self, tool):
        return self.entry(tool)["credentials"][0]

    def write_for(self, *, later):
        """A later IronClaw takes a `placeholder_env`, and the one at 01ded0ecf5 refuses it."""
        for credential in (each for entry in self.manifest["tools"] for each in entry.get("credentials", ())):
            credential.pop("placeholder_env", None)
            credential.update({"placeholder_env": "GH_TOKEN"} if later else {})

    def schema(self, tool):
        return self._schemas.setdefault(tool, json.loads(_files()[schema_path(tool)]))

    def field(self, tool, name):
        return self.schema(tool)["properties"][name]

    def write(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    def manifest_text(self):
        """For a test that spoils the file itself, which is then left as the test writes it."""
        manifest, self.manifest = self.manifest, None
        return tomli_w.dumps(manifest)

    def record(self, digest):
        self.digests.write_text(f'[packages]\ngithub = "{digest}"\n')

    def save(self):
        if self.manifest is not None:
            self.write("manifest.toml", tomli_w.dumps(self.manifest))
        for tool, schema in self._schemas.items():
            self.write(schema_path(tool), json.dumps(schema))

    @property
    def target(self):
        return PackageTarget(self.folder, self.digests, sandbox=False, timeout=30)

    def findings(self, checks=None):
        """By default of every check, but for the input schemas that are as exported, which take long."""
        self.save()
        target = self.target
        assert target.digest().startswith("sha256:")
        target.facts()  # no package may make it raise
        found = []
        with closing(target.open()) as session:
            own, session.validator = session.validator, self._validator
            for check in checks or package_checks():
                if checks or not (check.id.endswith("/input-schema") and self._is_as_exported(check.tool)):
                    found += _findings_of(check, session)
            session.validator = own
        return found

    def broken(self):
        return {finding.requirement for finding in self.findings()}

    def _is_as_exported(self, tool):
        path, content = self.folder.resolve() / schema_path(tool), _files()[schema_path(tool)]
        is_plain = path.is_file() and path.resolve() == path and path.stat().st_size == len(content)
        return is_plain and path.read_bytes() == content


def _findings_of(check, session):
    with suppress(NotApplicable):
        findings = check.run(session)
        # Or `--only REQUIREMENT` would miss them.
        assert {finding.requirement for finding in findings} <= set(check.requirements)
        return findings
    return []
