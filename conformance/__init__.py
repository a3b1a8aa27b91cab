"""A conformance suite for IronClaw's `github` extension."""
