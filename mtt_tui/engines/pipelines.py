"""What can be trained: a config or an engine. And how to reach the Rasa that trains a Rasa config."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import InitVar, dataclass, field
from pathlib import Path

from mtt_tui.config.rasa_project import RASA_CONFIG
from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.local_nlu.config import (
    DialogueSettings,
    TrainingSettings,
    read_dialogue_config,
    read_local_config,
)
from mtt_tui.engines.rasa.installation import find_rasa
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import redact

DIALOGUE_SUFFIXES = {"local": ".mtt-dialogue", "rasa": ".tar.gz"}
"""Of a dialogue model's file, by the kind of its config."""
_SUFFIXES = (".yml", ".yaml")
_RASA_KEYS = ("pipeline", "policies", "recipe", "language")


@dataclass(frozen=True, slots=True)
class Pipeline:
    """What is trained. It holds its config's text, so that a worker needs no file."""

    name: str
    kind: str
    """Of the engine that it trains."""
    text: str
    engine: EngineSpec | None = field(default=None, compare=False)
    """For an engine that takes no config. Its settings may hold secrets, so it is never stored."""

    @staticmethod
    def of_engine(engine: EngineSpec) -> "Pipeline":
        return Pipeline(engine.title, engine.kind, redact(engine.flag), engine)

    @staticmethod
    def of_text(file: str | Path, text: str) -> "Pipeline":
        keys = fields(compose_yaml(text, path := Path(file)), path)
        if "engine" in keys:
            read_local_config(text, path)
            return Pipeline(path.stem, "local", text)
        if any(key in keys for key in _RASA_KEYS):
            return Pipeline(path.stem, "rasa", text)
        raise InputError(
            "this is not a training config. Rasa's has a `pipeline` or `policies`, and one for the built-in "
            "baseline says `engine: local`.",
            path,
        )

    @property
    def is_config(self) -> bool:
        return self.kind in DIALOGUE_SUFFIXES

    def local_settings(self) -> TrainingSettings:
        return read_local_config(self.text, Path(self.name))

    def dialogue_settings(self) -> DialogueSettings:
        return read_dialogue_config(self.text, Path(self.name))


DEFAULT_PIPELINE = Pipeline("local", "local", "engine: local\n")


@dataclass(frozen=True)
class RasaAccess:
    executable: str | None = None
    """A command, its path, or an environment's folder. `None` looks on PATH."""
    url: str | None = None
    """A running server to use instead. A token or login is taken out, so the fields are safe to store."""
    allow_swap: bool = False
    """Whether the user has agreed to that server's model being replaced."""
    settings: InitVar[Mapping[str, Json] | None] = None
    """The engine's, for reaching that server: `jwt`, `ca_file` and `proxy`. They are no field either."""

    def __post_init__(self, settings: Mapping[str, Json] | None) -> None:
        object.__setattr__(self, "_settings", dict(settings or {}))
        if self.url:
            from mtt_tui.engines.http_client import checked_url, shown_url

            object.__setattr__(self, "_secret_url", checked_url(self.url))
            object.__setattr__(self, "url", shown_url(self.secret_url))

    def setting(self, name: str) -> Json:
        return vars(self)["_settings"].get(name)

    @property
    def secret_url(self) -> str:
        """`url` as it was given, to connect with."""
        return str(vars(self)["_secret_url"])


def load_pipelines(paths: Iterable[Path | str]) -> list[Pipeline]:
    """A folder stands for the YAML files in it, in order of name."""
    files: dict[str, Path] = {}
    for file in (file for path in paths for file in _config_files(Path(path))):
        first = files.setdefault(file.stem.casefold(), file)
        if first.resolve() != file.resolve():
            raise InputError(
                f"{first} has the same name, and results are named by the file. Rename one of them.", file
            )
    return [load_pipeline(file) for file in files.values()]


def load_pipeline(path: Path) -> Pipeline:
    return Pipeline.of_text(path, read_text(path).text)


def choose_pipelines(configs: Sequence[Path], engine: EngineSpec | None) -> list[Pipeline]:
    """What an experiment trains: the configs, else the project's, else the engine that was named."""
    chosen = engine and engine.kind
    if engine and not (own := Pipeline.of_engine(engine)).is_config:
        if configs:
            raise InputError(f'The engine "{engine.title}" takes no config. Leave out -c or --nlu-engine.')
        return [own]
    if not configs and chosen != "local" and RASA_CONFIG.is_file():
        configs = (RASA_CONFIG,)
    pipelines = load_pipelines(configs) if configs else [DEFAULT_PIPELINE]
    rasas = [pipeline.name for pipeline in pipelines if pipeline.kind == "rasa"]
    if chosen == "local" and rasas:
        raise InputError(
            f"`{rasas[0]}` is a Rasa config, which the built-in baseline cannot stand in for. Leave out"
            " --nlu-engine local to have Rasa train it, or leave out that config."
        )
    if chosen == "rasa" and not rasas:
        raise InputError(
            "--nlu-engine asks for Rasa, but there is no Rasa config to train. Name one with -c."
        )
    return pipelines


def require_rasa(name: str, access: RasaAccess) -> None:
    if access.url:
        if not access.allow_swap:
            raise InputError(
                f"Training {name} on {access.url} replaces that server's model for everyone who uses it. "
                "Add --swap-server-model to allow that, or let mtt start a private Rasa with --rasa PATH."
            )
        return
    try:
        find_rasa(access.executable)
    except InputError:
        given = access.executable
        cause = f"{given} is not a Rasa that can be run" if given else "there is no `rasa` on PATH"
        raise InputError(
            f"`{name}` is a Rasa config, which only Rasa can train, and {cause}. Name one with --rasa PATH, "
            "or a running server with --nlu-engine rasa=URL and --swap-server-model. For the built-in "
            "baseline instead, give a config that says `engine: local`, or --nlu-engine local and no config."
        ) from None


def _config_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif files := [file for file in path.glob("[!.]*") if file.suffix.lower() in _SUFFIXES]:
        yield from sorted(files)
    else:
        raise InputError("this folder holds no config (*.yml). Name the files.", path)
