"""Generated cases: Hypothesis strategies, and the checks that run and shrink them."""
