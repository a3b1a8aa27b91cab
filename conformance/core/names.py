"""Reads the names of tools, parameters and variables, in whatever style they are written."""

import re


def split_name(name: str) -> list[str]:
    """Returns the words of a name in lower case, so that `repoURL` and `REPO_URL` give `repo` and `url`."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
