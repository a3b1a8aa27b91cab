"""Defines checks. A check is one test with one result, such as a set of cases or a property."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.engine.case_requirements import requirements_of_all
from conformance.engine.session import GuestSession


class Check(ABC):
    id: str
    """The id has the form `area/tool/name`, is unique, and stays the same from release to release."""
    tool: str | None
    has_a_huge_reply = False
    """Such a reply takes a gigabyte on its way into a component."""

    @property
    def area(self) -> str:
        return self.id.partition("/")[0]

    @property
    @abstractmethod
    def requirements(self) -> tuple[str, ...]:
        """The requirements that this check is about."""

    @abstractmethod
    def run(self, session: Any) -> list[Finding]:
        """Returns the findings, or none if it passed. Raises NotApplicable if the target cannot run it.

        A subclass names the kind of `Session` that it needs, and a plan gives it a target that opens one.
        """

    def cases(self) -> Iterator[Case]:
        """Yields the fixed cases that this check runs, if it has any."""
        return iter(())


class CaseCheck(Check):
    """A check that runs one case or several. They are built for each use, so that a suite stays small."""

    def __init__(self, id: str, tool: str | None, build: Callable[[], Case | Iterable[Case]]) -> None:
        self.id = id
        self.tool = tool
        self._build = build
        self._requirements: tuple[str, ...] | None = None

    @classmethod
    def of(cls, case: Case) -> Self:
        return cls(case.id, case.tool, lambda: case)

    @property
    def requirements(self) -> tuple[str, ...]:
        if self._requirements is None:
            self._requirements = requirements_of_all(self.cases())
        return self._requirements

    def run(self, session: GuestSession) -> list[Finding]:
        cases = list(self.cases())
        self._requirements = self._requirements or requirements_of_all(cases)
        return session.judge_all(cases)

    def cases(self) -> Iterator[Case]:
        built = self._build()
        whole = [built] if isinstance(built, Case) else built
        return (step for case in whole for step in (*case.before, case))
