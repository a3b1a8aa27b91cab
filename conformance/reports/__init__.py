"""Readers of one result type: the terminal, JSON, JUnit, Markdown and HTML."""
