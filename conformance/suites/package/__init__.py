"""Checks an IronClaw extension package, which is a manifest with its files, against contract section 8."""

from conformance.suites.package.checks import package_checks

__all__ = ["package_checks"]
