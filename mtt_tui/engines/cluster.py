"""Connecting to a Dask cluster that is already running."""

from importlib import metadata
from typing import TYPE_CHECKING, Any

from mtt_tui.engines.extras import require_extra
from mtt_tui.model.errors import InputError
from mtt_tui.version import __version__

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 5
WORKER_SECONDS = 15
_DISTRIBUTION = "mtt-tui"


def connect(address: str) -> "Client":
    """A client of a cluster that has workers and runs this version of mtt. The caller closes it."""
    require_extra("dask", "Running on a Dask cluster", "distributed")
    client = _client(address)
    try:
        _await_worker(client, address)
        _check_versions(client)
    except BaseException:
        client.close()
        raise
    return client  # type: ignore[no-any-return]


def _client(address: str) -> Any:
    import distributed

    open_client: Any = distributed.Client
    try:
        return open_client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address, or start one with `dask scheduler`."
        ) from None
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"The Dask scheduler address {address} cannot be used ({error}). Write it as tcp://HOST:8786."
        ) from None


def _await_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The Dask cluster at {address} has no worker. Start one with `dask worker {address}`."
        ) from None


def _check_versions(client: Any) -> None:
    """Asks through the standard library, since a function of ours cannot be sent where mtt is missing."""
    answers = client.run(metadata.version, _DISTRIBUTION, on_error="return")
    versions = {f"the worker {address}": answer for address, answer in sorted(answers.items())}
    try:
        # The scheduler unpickles tasks too.
        versions["the scheduler"] = client.run_on_scheduler(metadata.version, _DISTRIBUTION)
    except metadata.PackageNotFoundError as error:
        versions["the scheduler"] = error
    faults = [
        f"{member} has {f'mtt {version}' if isinstance(version, str) else 'no mtt'}"
        for member, version in versions.items()
        # A worker that is leaving has no version to compare.
        if version != __version__ and not isinstance(version, OSError)
    ]
    if faults:
        raise InputError(
            f"This is mtt {__version__}, but {', and '.join(faults)}. "
            "Install the same version throughout the Dask cluster."
        )
