"""Whole kinds of small faults, for tests.mutants.systematic. Each module has `flaws(tool)`."""
