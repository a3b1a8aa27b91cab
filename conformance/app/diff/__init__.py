"""Compares two guests, to say which departs from the contract and what changed between them.

A guest is an implementation of the tools that does no I/O itself, but asks its host to send requests.
"""
