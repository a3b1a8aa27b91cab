"""Keeps a server that nobody has vouched for away from the user's files, secrets and network."""
