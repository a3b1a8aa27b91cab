"""Checks the contract against GitHub's API descriptions, so that a mistaken contract certifies no guest."""

from conformance.authoring.comparison import Descriptions, SourceLocator, changed_tools
from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import descriptions as req
from conformance.core.findings import Finding
from conformance.engine.checks import Check
from conformance.engine.session import GuestSession


class DescribedCheck(Check):
    def __init__(self, tool: Tool, sources: SourceLocator) -> None:
        self.id = f"contract/{tool.name}/fits-github"
        self.tool = tool.name
        self._tool = tool
        self._sources = sources

    @property
    def requirements(self) -> tuple[str, ...]:
        return (req.FITS_GITHUB,)

    def run(self, session: GuestSession) -> list[Finding]:
        return [
            Finding(
                req.FITS_GITHUB,
                f"the contract differs from GitHub in `{mismatch.subject}`",
                detail=f"{self._sources.where(self._tool, mismatch)}: {mismatch.problem}\n{mismatch.advice}",
            )
            for mismatch in Descriptions().compare(self._tool).mismatches
        ]


def described_checks(contract: Contract) -> list[Check]:
    """Returns a check for each tool that a user's contract changes. The project's tests cover the others."""
    sources = SourceLocator(contract)
    tools = (tool for tool in changed_tools(contract) if not all(step.external for step in tool.steps))
    return [DescribedCheck(tool, sources) for tool in tools]
