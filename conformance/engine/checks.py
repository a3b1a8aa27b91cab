"""Defines checks. A check is one test with one result, such as a set of cases or a property."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Self

from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.engine.case_requirements import requirements_of
from conformance.engine.session import Session


class Check(ABC):
    id: str
    """The id has the form `area/tool/name`, is unique, and stays the same from release to release."""
    tool: str | None

    @property
    def area(self) -> str:
        return self.id.partition("/")[0]

    @property
    @abstractmethod
    def requirements(self) -> tuple[str, ...]:
        """The requirements that this check is about."""

    @abstractmethod
    def run(self, session: Session) -> list[Finding]:
        """Returns the findings, or none if it passed. Raises NotApplicable if the target cannot run it."""

    def cases(self) -> Iterator[Case]:
        """Yields the fixed cases that this check runs, if it has any."""
        return iter(())


class CaseCheck(Check):
    """A check that runs one case or several. They are built on first use, so a suite is cheap to list."""

    def __init__(
        self, id: str, tool: str | None, build: Callable[[], Case | Iterable[Case]], *, keep: bool = True
    ) -> None:
        """With `keep` false the cases are built anew for each use, which suits those that hold megabytes."""
        self.id = id
        self.tool = tool
        self._build = build
        self._keep = keep
        self._kept: list[Case] | None = None

    @classmethod
    def of(cls, case: Case) -> Self:
        return cls(case.id, case.tool, lambda: case)

    @cached_property
    def requirements(self) -> tuple[str, ...]:
        return _requirements(self.cases())

    def run(self, session: Session) -> list[Finding]:
        cases = list(self.cases())
        # Fill the cached property now, or reading it later would build the large cases a second time.
        if "requirements" not in vars(self) and not self._keep:
            self.requirements = _requirements(cases)
        return session.judge_all(cases)

    def cases(self) -> Iterator[Case]:
        if (cases := self._kept) is None:
            built = self._build()
            whole = [built] if isinstance(built, Case) else built
            cases = [step for case in whole for step in (*case.before, case)]
            self._kept = cases if self._keep else None
        return iter(cases)


def _requirements(cases: Iterable[Case]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(id for case in cases for id in requirements_of(case)))
