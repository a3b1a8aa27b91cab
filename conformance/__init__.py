"""A conformance suite for IronClaw's `github` extension."""

__version__ = "0.2.0"
