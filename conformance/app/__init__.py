"""Builds a plan and a target from settings, for each command."""
