"""Checks that the component is up to date, by comparing its source with the digest from its last build."""

import hashlib
import os
from pathlib import Path

from conformance.contract.requirements import package as req
from conformance.core.findings import Finding
from conformance.core.jsonvalue import ABSENT, differ
from conformance.targets.package.contents import Digests, Flaw, Package

SOURCE = "wasm-src"
MAX_SOURCE_FILE_BYTES = 256 * 1024 * 1024

_BUILD_PRODUCTS = {"target", "Cargo.lock"}


def freshness(package: Package, digests: Digests) -> list[Finding]:
    files = _source_files(package)
    actual, recorded = _digest(files), digests.packages.get("github")
    if recorded is None:
        shown = differ("packages.github", actual, ABSENT)
        return [Finding(req.FRESH, "the digests file has no entry for the package", (shown,))]
    if recorded == actual:
        return []
    if _digest(files, crlf_as=b"\n") == recorded:
        advice = "Only CRLF line ends differ. Check the source out with LF line ends."
    else:
        advice = "Rebuild the component, then record the new digest."
    shown = differ(f"digest of {SOURCE}/", recorded, actual)
    return [Finding(req.FRESH, "the source differs from its recorded digest", (shown,), advice)]


def _source_files(package: Package) -> dict[str, Path]:
    root = package.folder / SOURCE
    if not root.is_dir():
        raise Flaw(req.FRESH, "the source is missing", f"the package has no folder {SOURCE}")
    files = {}
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = set(subfolders) - _BUILD_PRODUCTS
        for path in (Path(folder, name) for name in names if name not in _BUILD_PRODUCTS):
            if path.is_file():
                key = path.relative_to(root).as_posix()
                files[key] = package.locate(f"{SOURCE}/{key}", "a source file", MAX_SOURCE_FILE_BYTES)
    return files


def _digest(files: dict[str, Path], crlf_as: bytes = b"\r\n") -> str:
    digest = hashlib.sha256()
    for key, path in sorted(files.items()):
        digest.update(b"%b\0%b\0" % (os.fsencode(key), path.read_bytes().replace(b"\r\n", crlf_as)))
    return digest.hexdigest()
