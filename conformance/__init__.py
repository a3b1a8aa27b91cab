"""A conformance suite for IronClaw's `github` extension."""

from importlib.metadata import version

__version__ = version("ironclaw-github-conformance")
