"""Which model a folder of models stands for."""

from pathlib import Path


def newest_file(folder: Path, *patterns: str) -> Path | None:
    files = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return max(files, key=lambda path: (path.stat().st_mtime, path.name), default=None)
