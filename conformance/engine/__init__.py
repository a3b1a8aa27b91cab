"""Runs checks against a target and decides their results."""
