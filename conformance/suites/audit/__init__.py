"""The checks of an audit, which learns from a target's own requests what to expect of it."""
