"""Faults that only a host can commit."""

from conformance.contract.requirements import guest as req
from conformance.core.errors import ImplementationFault
from conformance.core.findings import Finding


class HostFault(ImplementationFault):
    """A fault that leaves no outcome to judge, and that breaks a specific requirement for hosts."""

    def __init__(self, requirement: str, cause: str, detail: str = "", log: str = "") -> None:
        super().__init__(cause, detail, log)
        self.requirement = requirement


def finding_of(fault: ImplementationFault) -> Finding:
    requirement = fault.requirement if isinstance(fault, HostFault) else req.ANSWERS
    return Finding(requirement, fault.cause, detail=fault.detail, log=fault.log)
