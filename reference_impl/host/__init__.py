"""The reference host: runs the tools against GitHub (contract section 7)."""

from reference_impl.host.errors import SetupError, ToolError
from reference_impl.host.gate import Approver, Origin
from reference_impl.host.runner import Host

__all__ = ["Approver", "Host", "Origin", "SetupError", "ToolError"]
