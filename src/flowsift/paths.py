"""Where flowsift keeps what it can rebuild."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("FLOWSIFT_CACHE") or user_cache_path("flowsift"))
