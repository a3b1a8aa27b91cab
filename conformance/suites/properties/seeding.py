"""Makes a run of Hypothesis depend on its seed alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch

import hypothesis
from hypothesis.internal.conjecture.providers import HypothesisProvider


@contextmanager
def repeatable(examples: int, phases: Sequence[hypothesis.Phase]) -> Iterator[hypothesis.settings]:
    """Gives the settings for a run inside the block."""
    # Hypothesis mixes in constants from whatever source is imported, so a seed would not repeat.
    # No public setting stops that. The name is private; should it go, this raises.
    with patch.object(HypothesisProvider, "_maybe_draw_constant", lambda *args, **kwargs: None):
        yield hypothesis.settings(
            max_examples=examples,
            phases=phases,
            backend="hypothesis",
            database=None,
            deadline=None,
            derandomize=False,
            print_blob=False,
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
