"""The package profile's own checks: contract section 8."""

from conformance.suites.package.checks import package_checks

__all__ = ["package_checks"]
