"""The target that `ghconform audit` gives to the runner."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from conformance.engine.target import Target
from conformance.targets.audited.session import AuditSession


@dataclass(frozen=True)
class AuditTarget(Target):
    """A server or a package that has been surveyed, with the function that starts a session on it."""

    name: str
    files_digest: str
    start: Callable[[], AuditSession]
    summary: Mapping[str, str]
    out_of_reach: Mapping[str, str]

    profile = "audit"

    @property
    def label(self) -> str:
        return self.name

    def digest(self) -> str:
        return self.files_digest

    def open(self) -> AuditSession:
        return self.start()

    def skipped_requirements(self) -> Mapping[str, str]:
        return self.out_of_reach

    def facts(self) -> Mapping[str, str]:
        return self.summary
