"""A package: its files, and the component that its manifest names."""

from conformance.targets.package.target import PackageTarget

__all__ = ["PackageTarget"]
