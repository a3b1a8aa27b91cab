"""Which of the chosen tools a run of `fuzz` or `diff` has examined. It is green only if it examined all."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.reports.text import plural


@dataclass
class Reach:
    all_tools: Collection[str]
    """The tools that a run without a filter would choose."""
    is_filtered: bool
    chosen: set[str] = field(default_factory=set)
    examined: set[str | None] = field(default_factory=set)

    def counting(self, examine: Callable[[Case], list[Finding]]) -> Callable[[Case], list[Finding]]:
        """Wraps `examine`, so that a tool counts as examined once it has been judged on a valid input."""

        def counted(case: Case) -> list[Finding]:
            findings = examine(case)
            if not case.rejects:
                self.examined.add(case.tool)
            return findings

        return counted

    def gaps(self, opening: str, advice: str, quote: Callable[[str], str] = str) -> list[str]:
        """A message that names the chosen tools that were not examined, if there are any."""
        missed = [quote(tool) for tool in sorted(self.chosen - self.examined)]
        return [f"{opening} {plural(len(missed), 'tool')}: {', '.join(missed)}. {advice}"] if missed else []

    def __str__(self) -> str:
        examined = len(self.chosen & self.examined)
        share = f"examined {examined} of {plural(len({*self.all_tools, *self.chosen}), 'tool')}"
        return f"{share}, narrowed by a filter" if self.is_filtered else share
