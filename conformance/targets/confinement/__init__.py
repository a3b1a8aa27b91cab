"""Confines an untrusted server in a sandbox, away from the user's files, secrets and network."""
