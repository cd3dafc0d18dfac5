"""Flags over `-c`, or else over `mtt.toml` over a Mix `config.json` beside the truth file."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from mtt_tui.config.mix_config import is_mix_config, read_mix_config
from mtt_tui.config.options import OPTIONS, RunOptions
from mtt_tui.config.project_file import find_project_file, read_project_file
from mtt_tui.config.spec import ConfigFile, EngineSpec
from mtt_tui.formats.reading import assumed_encoding, named_columns, read_as
from mtt_tui.model.errors import InputError, Problem

Role = Literal["nlu", "asr"]


@dataclass(frozen=True, slots=True)
class Layers:
    options: RunOptions
    """The flags, with the files' defaults filled in."""
    files: tuple[ConfigFile, ...]

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(problem for file in self.files for problem in file.problems)

    def named_engines(self, role: Role) -> dict[str, EngineSpec]:
        tables = [file.nlu_engines if role == "nlu" else file.asr_engines for file in reversed(self.files)]
        return {name: engine for table in tables for name, engine in table.items()}


def layered(flags: RunOptions) -> Layers:
    layers = _own_layers(flags)
    if not flags.config and (path := mix_config_beside(flags.truth)) and _leaves_room_for_mix(layers):
        mix = read_mix_config(path)
        return Layers(_over(layers.options, mix), (*layers.files, mix))
    return layers


def with_early_defaults(flags: RunOptions) -> RunOptions:
    """The flags, with what the files say of the options that are needed before the truth is read."""
    settled = _own_layers(flags).options
    return replace(flags, **{name: getattr(settled, name) for name in OPTIONS if OPTIONS[name].early})


def as_a_run_reads(path: Path) -> AbstractContextManager[None]:
    """Meanwhile, the `encoding` and `columns` of its `mtt.toml` hold, unless flags give them."""
    return read_as(
        with_early_defaults(RunOptions(path, encoding=assumed_encoding(), columns=named_columns()))
    )


def _own_layers(flags: RunOptions) -> Layers:
    project_path = flags.project or find_project_file(flags.truth)
    flags = replace(flags, project=project_path)
    files = [read_project_file(project_path)] if project_path and project_path.is_file() else []
    if flags.config:
        # The project file still lends its named engines, but not its defaults.
        chosen = read_config(flags.config)
        files = [chosen, *(file for file in files if not file.path.samefile(chosen.path))]
    return Layers(_over(flags, files[0]) if files else flags, tuple(files))


def read_config(path: Path) -> ConfigFile:
    if path.suffix.lower() in (".yml", ".yaml"):
        raise InputError("-c takes mtt.toml or a Mix config.json here. Give a Rasa model with --model.", path)
    return read_project_file(path) if path.suffix.lower() == ".toml" else read_mix_config(path)


def mix_config_beside(truth: Path | None) -> Path | None:
    path = truth.absolute().parent / "config.json" if truth else None
    return path if path and path.is_file() and is_mix_config(path) else None


def _over(options: RunOptions, file: ConfigFile) -> RunOptions:
    defaults = file.defaults
    if options.chooses_nlu:
        # --train or --model alone means the local engine, whichever engine the file would choose.
        train = None if options.model else defaults.train
        defaults = replace(defaults, nlu_engine=None, model=None, train=train)
    if (options.speak or options.degrade) and not (defaults.mode and defaults.mode.uses_asr):
        defaults = replace(defaults, mode=None)
    return options.over(defaults)


def _leaves_room_for_mix(layers: Layers) -> bool:
    """A config.json that nobody asked for has no say, not even in the mode, once other engines are chosen."""
    options = layers.options

    def asks_for_it(role: Role, choice: str | None) -> bool:
        return choice == "mix" and "mix" not in layers.named_engines(role)

    nlu_open = not options.chooses_nlu and (options.mode is None or options.mode.uses_nlu)
    asr_open = options.asr_engine is None and options.mode_in_force.uses_asr
    return (
        nlu_open
        or asr_open
        or asks_for_it("nlu", options.nlu_engine)
        or asks_for_it("asr", options.asr_engine)
    )
