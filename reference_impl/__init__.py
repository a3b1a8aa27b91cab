"""A reference implementation of IronClaw's `github` extension."""
