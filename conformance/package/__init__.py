"""The package profile: contract section 8, then the guest suite on the package's component."""

from conformance.package.checks import package_checks
from conformance.package.target import PackageTarget

__all__ = ["PackageTarget", "package_checks"]
