"""`mtt.toml`: named engines, and defaults for the run options."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mtt_tui.config.options import OPTIONS, PATH_OPTIONS, RunOptions, checked_options
from mtt_tui.config.spec import ConfigFile, EngineSpec
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.syntax.toml import read_toml
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.text.display import did_you_mean

FILE_NAME = "mtt.toml"
FORMAT = 1


_RUN_KEYS = [name for name, option in OPTIONS.items() if option.in_file]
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
        *read_text(path).warnings,
        *_unknown(data, ["format", "run", "nlu", "asr"], "", path),
        *_unknown(run, _RUN_KEYS, "run.", path),
    ]
    return ConfigFile(path, _defaults(run, path), _engines(nlu, path), _engines(asr, path), tuple(problems))


def _defaults(run: dict[str, Json], path: Path) -> RunOptions:
    given = {name: value for name, value in run.items() if name in _RUN_KEYS}
    options = checked_options(given, " under [run]", path)
    paths: dict[str, Any] = {
        name: _from(path, str(getattr(options, name))) for name in given.keys() & PATH_OPTIONS
    }
    if options.more_train:
        paths["more_train"] = tuple(_from(path, str(each)) for each in options.more_train)
    for gate in given.keys() & {"baseline", "fail_if_worse"}:
        # A run may be a name, such as `latest`.
        paths[gate] = tuple(
            str(at) if (at := _from(path, each)).exists() else each for each in getattr(options, gate)
        )
    return replace(options, **paths)


def _engines(tables: dict[str, Json], path: Path) -> dict[str, EngineSpec]:
    engines = {}
    for name in tables:
        settings = dict(_table(tables, name, path))
        kind = settings.pop("kind", name)
        for key in ("ca_file",) if kind == "llm" else _ENGINE_PATHS:
            # `model` is a path for some engines and a name for others, which a file may happen to have.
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
            fault = "is for the command line only" if prefix and name in OPTIONS else "is unknown"
            hint = did_you_mean(name, known, prefix)
            yield Problem("warning", f"`{prefix}{name}` {fault}, and ignored.{hint}", str(path))
