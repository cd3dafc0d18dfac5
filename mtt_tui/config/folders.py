"""Where mtt keeps things outside the project that it tests, and which model a folder stands for."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Trained and downloaded models; safe to delete."""
    return Path(os.environ.get("MTT_CACHE") or platformdirs.user_cache_path("mtt"))


def state_folder() -> Path:
    """What the app remembers between starts."""
    return Path(os.environ.get("MTT_STATE") or platformdirs.user_state_path("mtt"))


def config_folder() -> Path:
    """The user's own settings, secrets among them."""
    return Path(os.environ.get("MTT_CONFIG") or platformdirs.user_config_path("mtt"))


def newest_file(folder: Path, *patterns: str) -> Path | None:
    files = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return max(files, key=lambda path: (path.stat().st_mtime, path.name), default=None)
