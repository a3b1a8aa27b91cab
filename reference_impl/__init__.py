"""A reference implementation of IronClaw's `github` extension."""

VERSION = "0.2.8"
"""The version of the extension that this implements."""
