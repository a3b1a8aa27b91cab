"""The target for `--package DIR`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from conformance.contract.requirements import package as req
from conformance.core.documents import read_document
from conformance.core.errors import CannotRun, NotApplicable
from conformance.engine.target import GuestTarget
from conformance.targets.digest import digest_of
from conformance.targets.package.contents import PLACEHOLDER_KEY, Digests, Flaw, Package
from conformance.targets.package.session import PackageSession
from conformance.targets.wasm.binary import UnusableComponent, read_component, why_ironclaw_refuses_abi
from conformance.targets.wasm.limits import IRONCLAW

_KNOWN_IRONCLAW_FACT = f"written for {IRONCLAW}: no credential has a {PLACEHOLDER_KEY}"
_LATER_IRONCLAW_FACT = f"written for a later one: {IRONCLAW} refuses the key {PLACEHOLDER_KEY}"


@dataclass(frozen=True)
class PackageTarget(GuestTarget):
    folder: Path
    digests: Path | None
    sandbox: bool
    timeout: float

    profile = "package"
    may_keep_state = False

    @property
    def label(self) -> str:
        return f"{self.folder} (sandbox)" if self.sandbox else str(self.folder)

    def digest(self) -> str:
        return digest_of("package", self._package().files())

    def open(self) -> PackageSession:
        package = self._package()
        digests = None if self.digests is None else read_document(self.digests, Digests, syntax=".toml")
        return PackageSession(package, digests, self.sandbox, self.timeout)

    def skipped_requirements(self) -> Mapping[str, str]:
        return {req.FRESH: "no digests file was given (--digests)"} if self.digests is None else {}

    def facts(self) -> Mapping[str, str]:
        package, facts = self._package(), {}
        with suppress(NotApplicable, Flaw, UnusableComponent):  # A check reports each of these.
            facts["IronClaw"] = _LATER_IRONCLAW_FACT if package.has_placeholders else _KNOWN_IRONCLAW_FACT
            if refusal := why_ironclaw_refuses_abi(read_component(package.component())):
                facts["IronClaw"] = f"would not load it: {refusal}"
        return facts

    def _package(self) -> Package:
        if not os.path.isdir(self.folder):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            raise CannotRun(f"{self.folder}: not a folder; a package is the folder that holds manifest.toml")
        return Package(self.folder)
