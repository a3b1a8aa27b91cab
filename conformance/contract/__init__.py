"""Loads the contract, and predicts from it what any call must do.

A "section" in this package is a section of docs/contract.md.
"""

from conformance.contract.loading import built_in, load
from conformance.contract.model import Contract, Field, Tool

__all__ = ["Contract", "Field", "Tool", "built_in", "load"]
