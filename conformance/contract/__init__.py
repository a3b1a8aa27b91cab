"""The contract as a value: its requirements, its tools, and what follows from them for any call."""

from conformance.contract.loading import built_in, load
from conformance.contract.model import Contract, Field, Tool

__all__ = ["Contract", "Field", "Tool", "built_in", "load"]
