"""Fetching a model's files from the Hugging Face hub."""

import logging
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, LocalEntryNotFoundError
from tqdm import tqdm

from mtt_tui.engines.base import Progress
from mtt_tui.model.errors import EngineUnusable, InputError

_MEGABYTE = 1_000_000
_FILES_WITH_A_BAR = 10 * _MEGABYTE


def download(repository: str, names: Iterable[str], folder: Path, progress: Progress, remedy: str) -> None:
    """Fetches those of `names` that the repository has. `remedy` says how to do without the hub."""
    # The hub's advice on stderr would land on the app's screen.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    # Even a hidden bar makes a lock between processes, which can fail while the app has replaced stderr.
    tqdm.set_lock(threading.RLock())
    activity = f"Downloading {repository}"
    progress(activity, None)
    bar = _reporting_bar(activity, progress)
    for name in names:
        try:
            huggingface_hub.hf_hub_download(repository, name, local_dir=folder, tqdm_class=bar)
        except Exception as error:  # The hub lets through the errors of whichever HTTP client it uses.
            if not isinstance(error, EntryNotFoundError) or isinstance(error, LocalEntryNotFoundError):
                raise _explained(repository, error, remedy) from None


def _explained(repository: str, error: Exception, remedy: str) -> Exception:
    # An error's own text may hold a proxy's password or a signed address, so it is not shown.
    if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
        cause = f"The model hub has no {repository} open to you (HTTP {error.response.status_code})"
        return InputError(f"{cause}. Check the name, and HF_TOKEN for a private model. {remedy}")
    cause = getattr(error, "strerror", None) or type(error.__cause__ or error).__name__
    return EngineUnusable(f"Could not download {repository} ({cause}). Check the network and retry. {remedy}")


def _reporting_bar(activity: str, progress: Progress) -> Any:
    """A tqdm class that draws nothing, and tells `progress` of each further megabyte."""
    reported = 0

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            nonlocal reported
            self.n += n or 0
            megabytes = int(self.n // _MEGABYTE)
            if megabytes > reported and self.total and self.total > _FILES_WITH_A_BAR:
                reported = megabytes
                amount = f"{megabytes} of {self.total // _MEGABYTE:.0f} MB"
                progress(f"{activity}: {amount}", min(self.n / self.total, 1.0))

    return Bar
