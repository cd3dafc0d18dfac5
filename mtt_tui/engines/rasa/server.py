"""A Rasa server that only this process can use, and that never outlives it."""

import asyncio
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Self

from mtt_tui.engines.base import Progress, no_progress
from mtt_tui.engines.http_client import HttpClient
from mtt_tui.engines.rasa.client import NoModel, RasaClient
from mtt_tui.engines.rasa.installation import python_of
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import EngineError, EngineUnusable, TransientEngineError
from mtt_tui.text.secrets import redact, register_secret

LOOPBACK = "127.0.0.1"
SECONDS_TO_START = 900
SECONDS_PER_POLL = 2
SECONDS_TO_TRAIN = 7 * 24 * 3600
LOG_LINES = 8
LOG_BYTES = 32_000
_HERE = Path(__file__).parent
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_EXCEPTION = re.compile(r"Traceback \(most recent call last\):\n(?: .*\n)+(\S.*)")


class PrivateServer:
    """An async context manager. Entering returns once `client` can be used."""

    client: RasaClient
    url: str
    folder: Path
    """The server's working folder, which is removed with it."""

    def __init__(
        self, executable: Path, model: Path | None, progress: Progress = no_progress, endpoints: Json = None
    ) -> None:
        self.token = secrets.token_hex(16)
        self._shown_token = secrets.token_hex(16)
        self._executable = executable.absolute()
        self._model = model and model.absolute()
        self._progress, self._endpoints = progress, endpoints
        self._held = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as held:
            port = _free_port()
            self.url = f"http://{LOOPBACK}:{port}"
            self._http = http = HttpClient(private=True)
            held.push_async_callback(http.close)
            self.client = RasaClient(http, self.url, self.token)
            self._start(port, held)
            await self._wait_until_ready()
            self._held = held.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._held.aclose()

    @property
    def has_ended(self) -> bool:
        return self._supervisor.poll() is not None

    @property
    def log_size(self) -> int:
        return os.fstat(self._log.fileno()).st_size

    def raise_if_ended(self) -> None:
        if self.has_ended:
            raise self._failure("Rasa stopped")

    async def raise_if_ending(self) -> None:
        """For when a connection has just broken, which happens a moment before an end can be seen."""
        with suppress(subprocess.TimeoutExpired):
            await asyncio.to_thread(self._supervisor.wait, SECONDS_PER_POLL)
        self.raise_if_ended()

    def first_exception(self, since: int) -> str | None:
        """The root cause in the tracebacks that were logged after `log_size` was `since`."""
        found = _EXCEPTION.search(self._log_tail(since))
        return found[1][:400] if found else None

    def _start(self, port: int, held: AsyncExitStack) -> None:
        # In an empty folder Rasa finds no endpoints.yml, whose tracker store or model server it would use.
        self.folder = Path(tempfile.mkdtemp(prefix="mtt-rasa-"))
        held.callback(shutil.rmtree, self.folder, ignore_errors=True)
        self._log = held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._supervisor = subprocess.Popen(
            [sys.executable, "-I", _HERE / "supervisor.py", self.folder, *self._command(port)],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            env=self._environment(),
            start_new_session=True,
        )
        held.push_async_callback(self._stop)

    async def _stop(self) -> None:
        assert self._supervisor.stdin
        self._supervisor.stdin.close()
        await asyncio.to_thread(self._supervisor.wait)

    def _command(self, port: int) -> list[str | Path]:
        run: list[str | Path] = ["run", "--enable-api", "--port", str(port)]
        if self._endpoints:
            (endpoints := self.folder / "endpoints.yml").write_text(json.dumps(self._endpoints))
            run += ["--endpoints", endpoints]
        if self._model:
            run += ["--model", self._model]
        else:
            # It is there to train, and by default would give up on a request after an hour.
            run += ["--response-timeout", str(SECONDS_TO_TRAIN)]
        if python := python_of(self._executable):
            return [python, _HERE / "launcher.py", *run]
        # A Rasa too old to know --interface ends with a usage error, so it is never left open to the network.
        return [
            self._executable,
            *run,
            "--interface",
            LOOPBACK,
            "--auth-token",
            register_secret(self._shown_token),
        ]

    def _environment(self) -> dict[str, str]:
        # Rasa imports custom components from the folder that it is run in, usually the one above models/.
        paths = [Path(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
        paths.append(Path.cwd())
        if self._model and self._model.parent.name == "models":
            paths.append(self._model.parent.parent)
        if not python_of(self._executable):
            paths.insert(0, _HERE / "startup")
        return {
            # A pyenv shim chooses its Python by the folder.
            "PYENV_DIR": str(Path.cwd()),
            **os.environ,
            "MTT_RASA_TOKEN": self.token,
            "PYTHONPATH": os.pathsep.join(str(path.absolute()) for path in paths),
            "PYTHONUNBUFFERED": "1",
            "RASA_TELEMETRY_ENABLED": "false",
            "TMPDIR": str(self.folder),
        }

    async def _wait_until_ready(self) -> None:
        activity = f"Loading {self._model.name} into Rasa" if self._model else "Starting Rasa"
        self._progress(activity, None)
        deadline = time.monotonic() + SECONDS_TO_START
        while not await self._is_ready():
            if self.has_ended:
                raise self._failure(f"{self._executable} ended before its server was ready")
            if time.monotonic() > deadline:
                raise self._failure(f"Rasa was not ready after {SECONDS_TO_START // 60} minutes")
            await asyncio.sleep(0.2)

    async def _is_ready(self) -> bool:
        try:
            with suppress(TransientEngineError, TimeoutError):
                async with asyncio.timeout(SECONDS_PER_POLL):
                    await self._ask_with_the_token()
                return True
        except EngineError as error:
            if str(error).startswith("HTTP 401") and self.token != self._shown_token:
                # The wrapper passes no environment on, as one around a container does not.
                self.token = self._shown_token
                self.client = RasaClient(self._http, self.url, self.token)
                return False
            # Rasa loads before it listens, and serves on without a model if that fails.
            raise self._failure(
                f"Rasa could not load {self._model}. Use the Rasa that trained it (--rasa PATH)"
                if self._model
                else f"Rasa did not start properly: {error}"
            ) from None
        return False

    async def _ask_with_the_token(self) -> None:
        """Without a model, `/status` answers 409, but only to the right token."""
        try:
            await self.client.status()
        except NoModel:
            if self._model:
                raise

    def log_since(self, size: int) -> str:
        return os.pread(self._log.fileno(), self.log_size - size, size).decode(errors="replace")

    def _log_tail(self, since: int = 0) -> str:
        tail = os.pread(self._log.fileno(), LOG_BYTES, max(since, self.log_size - LOG_BYTES))
        return redact(_COLOUR.sub("", tail.decode(errors="replace")))

    def _failure(self, what: str) -> EngineUnusable:
        lines = [line for line in self._log_tail().splitlines() if line.strip()]
        shown = "".join(f"\n  {line[:400]}" for line in lines[-LOG_LINES:])
        return EngineUnusable(f"{what}. Its log ends:{shown}" if shown else f"{what}. Its log is empty.")


def _free_port() -> int:
    with socket.socket() as listener:
        listener.bind((LOOPBACK, 0))
        return int(listener.getsockname()[1])
