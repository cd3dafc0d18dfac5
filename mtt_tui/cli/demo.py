"""`mtt demo`: the app on a scratch copy of the bundled sample."""

import argparse
import os
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from mtt_tui.cli import app
from mtt_tui.cli.output import print_note
from mtt_tui.cli.run_options import add_run_options
from mtt_tui.config.options import PATH_OPTIONS

TRAFFIC = "flights/traffic.tsv"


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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", help="where to put the copy (default: a temporary folder)"
    )
    add_run_options(parser)


def execute(args: argparse.Namespace) -> int:
    folder = copy_sample(args.folder and Path(args.folder))
    for name in PATH_OPTIONS:
        if value := getattr(args, name, None):
            setattr(args, name, Path(value).absolute())
    has_speech = args.mode not in (None, "nlu") or args.degrade or not (folder / TRAFFIC).exists()
    args.truth = "flights/truth.tsv" if has_speech else TRAFFIC
    # The demo's files have no place among the user's recent ones.
    os.environ["MTT_STATE"] = str(folder / ".mtt")
    with chdir(folder):
        status = app.execute(args)
    print_note(f"The demo's files and runs are in {folder}")
    return status
