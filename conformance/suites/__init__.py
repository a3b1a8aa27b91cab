"""Makers of checks."""
