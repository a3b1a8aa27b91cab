"""Where the harness keeps what it has downloaded."""

import os
from pathlib import Path

from platformdirs import user_cache_path

CACHE_VARIABLE = "GHCONFORM_CACHE"


def cache_folder() -> Path:
    chosen = os.environ.get(CACHE_VARIABLE)
    return Path(chosen).expanduser() if chosen else user_cache_path("ghconform", appauthor=False)
