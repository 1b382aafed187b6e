"""Where downloads and a language model's replies are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Return the folder that UNBRAID_CACHE names, else unbraid's own in the user's cache."""
    if chosen := os.environ.get("UNBRAID_CACHE"):
        return Path(chosen)
    return platformdirs.user_cache_path("unbraid", appauthor=False, opinion=False)
