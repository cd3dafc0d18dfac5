"""Has a real Rasa train models and load them: a private server, or one that the user lends."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from mtt_tui.engines.base import Progress, no_progress
from mtt_tui.engines.pipelines import RasaAccess, require_rasa
from mtt_tui.engines.rasa.client import LoadedModel, NoModel, RasaClient, connect
from mtt_tui.engines.rasa.installation import find_rasa
from mtt_tui.engines.rasa.probe import patiently
from mtt_tui.engines.rasa.server import PrivateServer
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields
from mtt_tui.model.errors import EngineError, EngineUnusable, InputError, TransientEngineError

MOST_ARCHIVE_BYTES = 4 * 2**30
SECONDS_TO_RESTORE = 900
# Through these a config would bring in data of its own, which may be the very data that is held out.
_NOT_FROM_CONFIG = ("importers", "imports", "nlu", "stories", "rules")
# In a file that is all ASCII, Rasa decodes whatever looks like an escape, even the `\u` of `C:\users`.
_NOT_ASCII = "# \u00b7\n"
_TEXT, _MAPPING = "tag:yaml.org,2002:str", "tag:yaml.org,2002:map"
_NEVER_FOLD = 2**30


@dataclass(frozen=True, slots=True)
class Archive:
    name: str
    """Of the file in the server's `models/`."""
    content: bytes = field(repr=False)


class TrainingServer:
    """An async context manager, for one job at a time. `client` asks the model that was loaded last."""

    client: RasaClient
    version: str

    def __init__(self, access: RasaAccess, progress: Progress = no_progress) -> None:
        self.access = access
        self.progress = progress
        self.warnings: list[str] = []
        """After leaving: how a lent server is not as it was."""
        self._server: PrivateServer | None = None
        self._loaded: LoadedModel | None = None
        self._swapped = False
        self._archives = 0

    async def __aenter__(self) -> Self:
        require_rasa("this config", self.access)
        async with AsyncExitStack() as held:
            await (self._borrow(held) if self.access.url else self._serve(held))
            self._held = held.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._held.aclose()

    @property
    def reads_markdown(self) -> bool:
        """Whether NLU data and stories must be Markdown, as for 1.x. Otherwise they must be YAML."""
        return self.version.startswith("1.")

    @property
    def has_died(self) -> bool:
        return self._server is not None and self._server.has_ended

    async def train(
        self,
        config: str,
        *,
        nlu: str = "",
        domain: str = "",
        stories: str = "",
        responses: str = "",
        augmentation: int | None = None,
    ) -> Archive:
        """Each argument is a file's text. Without `stories` the model is NLU only; without `nlu`, Core."""
        given = {"domain": domain, "nlu": nlu, "stories": stories, "responses": responses}
        data = {name: text for name, text in given.items() if text}
        request = (
            json_request(config, data) if self.reads_markdown else yaml_request(config, data, augmentation)
        )
        self.progress("Training in Rasa", None)
        logged = self._server.log_size if self._server else 0
        try:
            reply = await self.client.call("POST", "/model/train", most_bytes=MOST_ARCHIVE_BYTES, **request)
        except EngineError as error:
            raise await self._explained("Rasa could not train", error, logged) from None
        if not (name := reply.headers.get("filename")):
            raise EngineError("Rasa's answer to /model/train names no model.")
        self._archives += 1
        return Archive(name, reply.body)

    async def load(self, archive: Archive) -> None:
        """`archive` is one that this trainer has made, and has not loaded before."""
        await self._swap(f"models/{archive.name}", archive.name)
        self.discard(archive)

    async def load_file(self, path: Path) -> None:
        """For a private server, which shares our disk."""
        await self._swap(str(path.absolute()), path.name)

    def discard(self, archive: Archive) -> None:
        """A private server's copy goes, since the archives of a long comparison would fill the disk."""
        if self._server:
            (self._server.folder / "models" / archive.name).unlink(missing_ok=True)

    async def _swap(self, path: str, name: str) -> None:
        self.progress("Loading the model into Rasa", None)
        self._swapped = True
        logged = self._server.log_size if self._server else 0
        try:
            await self.client.load(path)
        except EngineError as error:
            raise await self._explained("Rasa could not load its model", error, logged) from None
        self._loaded = await self.client.status()
        if self._loaded.file != name:
            raise self._taken_over()

    async def require_same_model(self) -> None:
        """Call after asking: the answers count only if nobody has loaded another model meanwhile."""
        self.raise_if_died()
        if not self._server and await self.client.status() != self._loaded:
            raise self._taken_over()

    def raise_if_died(self) -> None:
        if self._server:
            self._server.raise_if_ended()

    async def _serve(self, held: AsyncExitStack) -> None:
        server = PrivateServer(find_rasa(self.access.executable), None, self.progress)
        self._server = await held.enter_async_context(server)
        self.client = server.client
        self.version = await self.client.version()

    async def _borrow(self, held: AsyncExitStack) -> None:
        self.progress("Connecting to Rasa", None)
        self.client = connect(held, self.access.secret_url, self.access.setting)
        try:
            self.version = await patiently(self.client.version)
            first = await patiently(self.client.status)
        except NoModel:
            first = None
        except EngineError as error:
            raise EngineUnusable(f"Rasa at {self.client.address} cannot be used. {error}") from None
        held.push_async_callback(self._give_back, first)

    async def _give_back(self, first: LoadedModel | None) -> None:
        if self._swapped and (warning := await restore(self.client, first)):
            self.warnings.append(warning)
        if self._archives:
            self.warnings.append(
                f"Rasa at {self.client.address} keeps what it trained in its models/ folder, where a restart "
                "without -m would take the newest. No call can delete those archives: remove them there."
            )

    async def _explained(self, what: str, error: EngineError, logged: int) -> EngineError:
        if self._server and isinstance(error, TransientEngineError):
            await self._server.raise_if_ending()
        # The answer often names only the component that failed, and the log says why.
        cause = self._server and self._server.first_exception(logged)
        return EngineError(f"{what}. {error}" + (f" Its log says: {cause}" if cause else ""))

    def _taken_over(self) -> EngineError:
        return EngineError(
            f"Rasa at {self.client.address} serves another model than the one that mtt loaded, so its "
            "answers are not used. Train on a single server that nobody else uses, or with --rasa PATH."
        )


async def restore(client: RasaClient, first: LoadedModel | None) -> str | None:
    """`first` is `None` for a server that had no model. Returns a warning if it is not as it was."""
    with suppress(EngineError, TimeoutError):
        async with asyncio.timeout(SECONDS_TO_RESTORE):
            if first is None:
                await client.call("DELETE", "/model")
                return None
            if await _reload(client, first):
                return None
    remedy = f"Load {first.file or 'its model'} again, or restart it" if first else "Restart it"
    return f"Rasa at {client.address} could not be put back as it was, and serves another model. {remedy}."


async def _reload(client: RasaClient, first: LoadedModel) -> bool:
    # Rasa 3 tells only the file's name, so its folder is a guess, and a namesake there is told by its id.
    for path in dict.fromkeys((first.path, f"models/{first.file}")) if first.file else ():
        with suppress(EngineError):
            await client.load(path)
            if (await client.status()).id == first.id:
                return True
    return False


def json_request(config: str, data: Mapping[str, str]) -> dict[str, Any]:
    """For 1.x, which takes each file whole, under its name."""
    return {"json": {"config": _document(_config_keys(config)), **data, "force": True}}


def yaml_request(config: str, data: Mapping[str, str], augmentation: int | None = None) -> dict[str, Any]:
    """For 2.x and 3.x, which take one document with the keys of all the files."""
    merged = _config_keys(config)
    for name, text in data.items():
        for key, node in _keys(text, name).items():
            merged[key] = _joined(merged[key], node, key) if key in merged else node
    # 2.x passes over a file of a later version. Without one, each Rasa assumes its own.
    merged.pop("version", None)
    return {
        "content": (_NOT_ASCII + _document(merged)).encode(),
        "headers": {"Content-Type": "application/x-yaml"},
        "params": {"force_training": "true"}
        | ({} if augmentation is None else {"augmentation": str(augmentation)}),
    }


def _config_keys(config: str) -> dict[str, Node]:
    return {key: node for key, node in _keys(config, "config").items() if key not in _NOT_FROM_CONFIG}


def _keys(text: str, name: str) -> dict[str, Node]:
    return fields(compose_yaml(text, Path(name)), Path(name))


def _joined(first: Node, second: Node, key: str) -> Node:
    if isinstance(first, SequenceNode) and isinstance(second, SequenceNode):
        return SequenceNode(first.tag, first.value + second.value)
    if isinstance(first, MappingNode) and isinstance(second, MappingNode):
        return _mapping(fields(first, Path(key)) | fields(second, Path(key)))
    if key == "version" or not first.value or not second.value:
        return first if first.value else second
    raise InputError(f"`{key}` is in two of the files that Rasa is to train on. Keep it in one.")


def _mapping(keys: Mapping[str, Node]) -> MappingNode:
    return MappingNode(
        _MAPPING, [(ScalarNode(_TEXT, key), node) for key, node in keys.items()], flow_style=False
    )


def _document(keys: Mapping[str, Node]) -> str:
    """From nodes, so each scalar stays plain or quoted: Rasa fills in `${NAME}` only in plain ones."""
    return yaml.serialize(_mapping(keys), Dumper=yaml.CSafeDumper, allow_unicode=True, width=_NEVER_FOLD)
