"""A reference implementation of IronClaw's `github` extension.

It has two halves. The guest holds the tools' logic and does no I/O. The host runs the guest, holds the token,
and sends the guest's requests to GitHub.
"""

VERSION = "0.2.8"
"""The version of the extension that this implements."""
