"""The plan of a run: its settings, its target, and the checks to run."""

from collections.abc import Callable

from msgspec import Struct

from conformance.core.settings import Settings
from conformance.engine.checks import Check
from conformance.engine.results import Run
from conformance.engine.session import Listener
from conformance.engine.target import Target


class Plan(Struct, frozen=True):
    settings: Settings
    target: Target
    suite: list[Check]
    checks: list[Check]
    """The part of the suite that this run is asked for."""
    run: Run
    rebuild: Callable[[Settings, Run], "Plan"] | None = None
    listener: Listener | None = None
    """A listener hears every call. The run then stays in one process, so that the calls come in order."""

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles only the settings, because checks hold closures. The receiver builds the plan again."""
        return self.rebuild, (self.settings, self.run)
