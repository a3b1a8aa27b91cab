"""The ways in which an implementation attaches."""
