"""`mtt.toml`: named engines, and defaults for the run options."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from mtt_tui.config.options import ConfigFile, RunOptions
from mtt_tui.config.spec import EngineSpec
from mtt_tui.formats.syntax.toml import read_toml
from mtt_tui.model.answers import UTTERANCE_MODES, Mode
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import InputError, Problem

FILE_NAME = "mtt.toml"
FORMAT = 1


def _is_number(value: Json) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


_Rule = tuple[str, Callable[[Json], bool]]
_TEXT: _Rule = ("text in quotes", lambda value: isinstance(value, str))
_SWITCH: _Rule = ("true or false", lambda value: isinstance(value, bool))
_COUNT: _Rule = ("a whole number from 1 up", lambda value: type(value) is int and value >= 1)
_RUN_PATHS = ("train", "model", "audio", "adjmap", "rasa")
_RUN_RULES: dict[str, _Rule] = {
    "mode": ('"nlu", "asr+nlu" or "asr"', lambda value: str(value).lower() in UTTERANCE_MODES),
    "threshold": ("a number from 0 to 1", lambda value: _is_number(value) and 0 <= value <= 1),
    "n_best": ("a whole number, 0 for all", lambda value: type(value) is int and value >= 0),
    "ignore_entities": (
        "a list of names",
        lambda v: isinstance(v, list) and all(isinstance(n, str) for n in v),
    ),
    **dict.fromkeys(("nlu_engine", "asr_engine", "language", "reject_intent", *_RUN_PATHS), _TEXT),
    **dict.fromkeys(("strict", "cer", "blame"), _SWITCH),
    **dict.fromkeys(("channel", "concurrency"), _COUNT),
}
_ENGINE_PATHS = ("ca_file", "model", "rasa")


def find_project_file(truth: Path | None) -> Path | None:
    """Beside the truth file, else in the working directory."""
    folders = [truth.absolute().parent, Path.cwd()] if truth else [Path.cwd()]
    return next((folder / FILE_NAME for folder in folders if (folder / FILE_NAME).is_file()), None)


def read_project_file(path: Path) -> ConfigFile:
    data = read_toml(path)
    if data.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"This file has format {data['format']}, and this mtt reads {FORMAT}. Upgrade mtt.", path
        )
    run, nlu, asr = (_table(data, name, path) for name in ("run", "nlu", "asr"))
    problems = [
        *_unknown(data, ["format", "run", "nlu", "asr"], "", path),
        *_unknown(run, [*_RUN_RULES], "run.", path),
    ]
    return ConfigFile(path, _defaults(run, path), _engines(nlu, path), _engines(asr, path), tuple(problems))


def _defaults(run: dict[str, Json], path: Path) -> RunOptions:
    options: dict[str, Any] = {}
    for name in run.keys() & _RUN_RULES.keys():
        wanted, accepts = _RUN_RULES[name]
        if not accepts(run[name]):
            raise InputError(f"`{name}` under [run] must be {wanted}.", path)
        options[name] = _from(path, run[name]) if name in _RUN_PATHS else run[name]
    if "mode" in options:
        options["mode"] = Mode(options["mode"].lower())
    if "ignore_entities" in options:
        options["ignore_entities"] = tuple(options["ignore_entities"])
    return RunOptions(**options)


def _engines(tables: dict[str, Json], path: Path) -> dict[str, EngineSpec]:
    engines = {}
    for name in tables:
        settings = dict(_table(tables, name, path))
        kind = settings.pop("kind", name)
        for key in _ENGINE_PATHS:
            # `model` is a path for some engines and a name for others.
            if isinstance(settings.get(key), str) and settings[key] and _from(path, settings[key]).exists():
                settings[key] = str(_from(path, settings[key]))
        engines[name] = EngineSpec(str(kind), None, settings, name, path)
    return engines


def _table(parent: dict[str, Json], name: str, path: Path) -> dict[str, Json]:
    table = parent.get(name, {})
    if not isinstance(table, dict):
        raise InputError(
            f"`{name}` must be a table. An engine's settings go under [nlu.NAME] or [asr.NAME], and"
            ' nlu_engine = "NAME" under [run] chooses it.',
            path,
        )
    return table


def _from(config: Path, relative: str) -> Path:
    return config.absolute().parent / (Path(relative).expanduser() if relative.startswith("~/") else relative)


def _unknown(table: dict[str, Json], known: list[str], prefix: str, path: Path) -> Iterator[Problem]:
    for name in table:
        if name not in known:
            hint = "".join(f" Did you mean `{prefix}{close}`?" for close in get_close_matches(name, known, 1))
            yield Problem("warning", f"`{prefix}{name}` is unknown, and ignored.{hint}", str(path))
