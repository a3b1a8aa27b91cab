"""The suites, each of which generates a family of checks."""
