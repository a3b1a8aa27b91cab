"""A check is what gets one result: a case, a sweep of cases, a property, or a look at a package."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Self

from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.engine.coverage import requirements_of
from conformance.engine.session import Session


class Check(ABC):
    id: str
    """`area/tool/name`; unique, and stable from release to release."""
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
        """Nothing means passed. Raises NotApplicable where the target cannot be asked."""

    def cases(self) -> Iterator[Case]:
        """The fixed cases that this check runs, if it has any."""
        return iter(())


class CaseCheck(Check):
    """One case, or cases of one kind under one id. Built on first use, so a suite is cheap to list."""

    def __init__(self, id: str, tool: str | None, build: Callable[[], Case | Iterable[Case]]) -> None:
        self.id = id
        self.tool = tool
        self._build = build

    @classmethod
    def of(cls, case: Case) -> Self:
        return cls(case.id, case.tool, lambda: case)

    @cached_property
    def _cases(self) -> list[Case]:
        built = self._build()
        return [built] if isinstance(built, Case) else list(built)

    @cached_property
    def requirements(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(id for case in self._cases for id in requirements_of(case)))

    def run(self, session: Session) -> list[Finding]:
        return session.judge_all(self._cases)

    def cases(self) -> Iterator[Case]:
        return iter(self._cases)
