"""`--package DIR`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from conformance.adapters.digest import digest_of
from conformance.contract.requirements import package as req
from conformance.engine.checks import Check
from conformance.engine.target import Target
from conformance.errors import CannotRun
from conformance.package.checks import NO_DIGESTS, package_checks
from conformance.package.contents import Package
from conformance.package.freshness import read_digests
from conformance.package.session import PackageSession


@dataclass(frozen=True)
class PackageTarget(Target):
    folder: Path
    digests: Path | None
    sandbox: bool
    timeout: float

    profile = "package"

    @property
    def label(self) -> str:
        return f"{self.folder} (sandbox)" if self.sandbox else str(self.folder)

    def digest(self) -> str:
        return digest_of("package", self._package().files())

    def open(self) -> PackageSession:
        package = self._package()
        digests = None if self.digests is None else read_digests(self.digests)
        return PackageSession(package, digests, self.sandbox, self.timeout)

    def checks(self, suite: list[Check]) -> list[Check]:
        skipped = self.skipped_requirements()
        own = [check for check in package_checks(suite) if skipped.keys().isdisjoint(check.requirements)]
        return own + suite

    def skipped_requirements(self) -> Mapping[str, str]:
        return {req.FRESH: NO_DIGESTS} if self.digests is None else {}

    def _package(self) -> Package:
        if not os.path.isdir(self.folder):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            raise CannotRun(f"{self.folder}: not a folder; a package is the folder that holds manifest.toml")
        return Package(self.folder)
