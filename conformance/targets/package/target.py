"""`--package DIR`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from conformance.contract.requirements import package as req
from conformance.core.documents import read_document
from conformance.core.errors import CannotRun
from conformance.engine.target import Target
from conformance.targets.digest import digest_of
from conformance.targets.package.contents import Digests, Package
from conformance.targets.package.session import PackageSession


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
        digests = None if self.digests is None else read_document(self.digests, Digests, syntax=".toml")
        return PackageSession(package, digests, self.sandbox, self.timeout)

    def skipped_requirements(self) -> Mapping[str, str]:
        return {req.FRESH: "no digests file was given (--digests)"} if self.digests is None else {}

    def _package(self) -> Package:
        if not os.path.isdir(self.folder):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            raise CannotRun(f"{self.folder}: not a folder; a package is the folder that holds manifest.toml")
        return Package(self.folder)
