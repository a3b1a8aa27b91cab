"""Compares a contract with GitHub's API descriptions, and writes new tools' entries from them."""
