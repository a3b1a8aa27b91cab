"""The first set of faulty guests, written from the docs and from public bug reports."""
