"""Judges input schemas by what they accept and reject, wherever an implementation shows them."""
