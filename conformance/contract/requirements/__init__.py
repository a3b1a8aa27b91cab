"""The contract as numbered requirements, one module a profile."""

from conformance.contract.requirements import audit, descriptions, guest, host, package
from conformance.core.requirements import REQUIREMENTS, Level, Requirement

__all__ = ["REQUIREMENTS", "Level", "Requirement", "audit", "descriptions", "guest", "host", "package"]
