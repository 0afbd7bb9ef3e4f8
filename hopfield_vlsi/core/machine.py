"""What the machine offers a run: its cores, and a folder to keep things in."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cores() -> int:
    """Count those that this process may use, which a container or a job scheduler can limit."""
    return os.process_cpu_count() or 1


def cache_folder() -> Path:
    """HOPFIELD_CACHE, or else the user's cache folder. It may not exist yet."""
    return Path(os.environ.get("HOPFIELD_CACHE") or user_cache_path("hopfield_vlsi"))
