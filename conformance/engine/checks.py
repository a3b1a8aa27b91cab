"""A check is what gets one result: a case, a sweep of cases, a property, or a look at a package."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from conformance.cases.coverage import requirements_of
from conformance.cases.model import Case
from conformance.engine.findings import Finding

if TYPE_CHECKING:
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
    def run(self, session: "Session") -> list[Finding]:
        """Nothing means passed. Raises NotApplicable where the target cannot be asked."""

    def cases(self) -> Iterator[Case]:
        """The fixed cases that this check runs, if it has any."""
        return iter(())


class CaseCheck(Check):
    def __init__(self, case: Case) -> None:
        self.id = case.id
        self.tool = case.tool
        self.case = case

    @cached_property
    def requirements(self) -> tuple[str, ...]:
        return requirements_of(self.case)

    def run(self, session: "Session") -> list[Finding]:
        return session.judge(self.case)

    def cases(self) -> Iterator[Case]:
        yield self.case


class Sweep(Check):
    """Cases of one kind under one id, such as every control character in one field. Built on first use."""

    def __init__(self, id: str, tool: str, build: Callable[[], Iterable[Case]]) -> None:
        self.id = id
        self.tool = tool
        self._build = build

    @cached_property
    def _cases(self) -> list[Case]:
        return list(self._build())

    @cached_property
    def requirements(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(id for case in self._cases for id in requirements_of(case)))

    def run(self, session: "Session") -> list[Finding]:
        return session.judge_all(self._cases)

    def cases(self) -> Iterator[Case]:
        return iter(self._cases)
