"""Inputs made of the string literals in an implementation's own files."""
