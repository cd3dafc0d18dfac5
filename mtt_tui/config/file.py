"""What a config file says, whether it is `mtt.toml` or the Mix Testing Tool's `config.json`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.config.spec import EngineSpec
from mtt_tui.model.errors import Problem


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    defaults: RunOptions = field(default_factory=RunOptions)
    """Run options that flags override. `nlu_engine` and `asr_engine` may name one of the engines below."""
    nlu_engines: Mapping[str, EngineSpec] = field(default_factory=dict)
    asr_engines: Mapping[str, EngineSpec] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    """Warnings, such as unknown keys."""
