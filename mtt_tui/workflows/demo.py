"""The bundled sample."""

import shutil
import tempfile
from pathlib import Path


def sample_folder() -> Path:
    """Inside the package when installed from a wheel; beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / "sample_data" if (package / "sample_data").is_dir() else package.parent / "sample_data"


def copy_sample(folder: Path | None = None) -> Path:
    """Copy the sample sets into `folder`, or a temporary one. A copy that is already there is kept."""
    folder = (folder or Path(tempfile.mkdtemp(prefix="mtt-demo-"))).absolute()
    for source in sample_folder().iterdir():
        if source.is_dir() and source.name != "__pycache__" and not (folder / source.name).exists():
            # Not copy2: an installed package may be read-only, and the copy is for editing.
            shutil.copytree(source, folder / source.name, copy_function=shutil.copyfile)
    return folder
