"""Compares two guests, to say which departs from the contract and what changed between them."""
