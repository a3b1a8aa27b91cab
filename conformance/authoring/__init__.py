"""Holds a contract against GitHub's descriptions, and writes entries for it from them."""
