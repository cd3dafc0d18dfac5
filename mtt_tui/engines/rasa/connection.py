"""What Rasa's NLU and dialogue engines share: their settings, and reaching a server or starting one."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from mtt_tui.engines.base import REMOTE_LIMITS, Engine, EngineInfo
from mtt_tui.engines.http_client import checked_url
from mtt_tui.engines.rasa.client import RasaClient, connect
from mtt_tui.engines.rasa.installation import find_archive, find_rasa
from mtt_tui.engines.rasa.probe import model_info, patiently
from mtt_tui.engines.rasa.server import PrivateServer
from mtt_tui.engines.settings import Setting
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import EngineError, InputError, TransientEngineError

# A model's first answer is its slowest.
SECONDS_FOR_FIRST_ANSWER = 20


class RasaEngine(Engine):
    SUMMARY = "Rasa 1.10 to 3.x: a running server, or a model archive"
    SETTINGS = (
        Setting("url", "the server's address, such as http://localhost:5005"),
        Setting("token", "the server's --auth-token; default: RASA_TOKEN", secret=True),
        Setting("jwt", "a bearer token, for a server with --jwt-secret", secret=True, advanced=True),
        Setting("model", "instead of a server: an archive, or a folder of them"),
        Setting("rasa", "the `rasa` command that loads it, or its environment; default: from PATH"),
        Setting(
            "endpoints",
            "for tests that talk to the bot: the file that names its action server",
            advanced=True,
        ),
    )
    TARGET = "url"
    limits = REMOTE_LIMITS

    client: RasaClient
    _server: PrivateServer | None = None

    async def __aenter__(self) -> Self:
        if bool(self.settings["url"]) == bool(self.settings["model"]):
            raise InputError(
                f'The engine "{self.spec.title}" needs either `url` or `model`, and not both.'
                " Use --nlu-engine rasa=http://localhost:5005, or --model with an archive.",
                self.spec.source,
            )
        async with AsyncExitStack() as held:
            self.client = self._connect(held) if self.settings["url"] else await self._serve(held)
            await self.examine(self.settings["timeout"] or SECONDS_FOR_FIRST_ANSWER)
            self._held = held.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._held.aclose()

    async def info_now(self) -> EngineInfo:
        if self.info.model and not self._server:
            with suppress(EngineError):
                if (model := await patiently(self.client.status)).id not in (None, self.info.model):
                    return model_info(self.info.version, model)
        return self.info

    @abstractmethod
    async def examine(self, seconds_to_answer: float) -> None:
        """Set `info`, or raise `EngineUnusable` if the server's model cannot do the job."""

    @contextmanager
    def watching_server(self) -> Iterator[None]:
        """A private server that has ended is not worth a retry."""
        try:
            yield
        except TransientEngineError:
            if self._server:
                self._server.raise_if_ended()
            raise

    def _endpoints(self) -> Json:
        """What a private server may call."""
        return None

    def _connect(self, held: AsyncExitStack) -> RasaClient:
        self.context.progress("Connecting to Rasa", None)
        return connect(held, checked_url(self.settings["url"], self.spec.source), self.settings.get)

    async def _serve(self, held: AsyncExitStack) -> RasaClient:
        archive = find_archive(Path(self.settings["model"]).expanduser())
        server = PrivateServer(
            find_rasa(self.settings["rasa"]), archive, self.context.progress, self._endpoints()
        )
        self._server = await held.enter_async_context(server)
        return server.client
