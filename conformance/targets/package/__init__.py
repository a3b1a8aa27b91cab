"""The `--package` target: a folder with a manifest, and the files and the component that it names."""

from conformance.targets.package.target import PackageTarget

__all__ = ["PackageTarget"]
