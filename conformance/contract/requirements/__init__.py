"""The contract as numbered requirements, one module a profile."""

from conformance.contract.requirements import guest, host, package
from conformance.core.requirements import REQUIREMENTS, Level, Requirement

__all__ = ["REQUIREMENTS", "Level", "Requirement", "guest", "host", "package"]
