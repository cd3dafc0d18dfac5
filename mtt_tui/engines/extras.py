"""Optional dependencies: noticing that one is missing, and saying how to install it."""

import json
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mtt_tui.model.errors import InputError

_DISTRIBUTION = "mtt-tui"


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Raises unless `extra`'s top-level `modules`, which `feature` needs, are there. It imports none."""
    if all(find_spec(module) for module in modules):
        return
    cause = f"{feature} needs the `{extra}` extra, which is not installed"
    if requirement := _requirement(extra):
        raise InputError(f"{cause}. Install it with: {_install_command(requirement)}")
    raise InputError(f"{cause}. In a checkout of mtt, run: {_install_command([f'.[{extra}]'])}")


def _install_command(requirement: list[str]) -> str:
    # The environments that uv makes have no pip of their own.
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *requirement])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *requirement])


def _requirement(extra: str) -> list[str] | None:
    """mtt with `extra`, from where it came. The bare name would ask PyPI, where it is not ours."""
    try:
        origin = json.loads(metadata.distribution(_DISTRIBUTION).read_text("direct_url.json") or "")
        url = urlsplit(origin["url"])
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return None
    subdirectory = origin.get("subdirectory", "")
    vcs = origin.get("vcs_info")
    if url.scheme == "file" and not vcs:
        path = Path(url2pathname(url.path), subdirectory)
        editable = ["-e"] if origin.get("dir_info", {}).get("editable") else []
        return [*editable, f"{path}[{extra}]"] if path.exists() else None
    source = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
    return [
        f"{_DISTRIBUTION}[{extra}] @ {source}" + (f"#subdirectory={subdirectory}" if subdirectory else "")
    ]
