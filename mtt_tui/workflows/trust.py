"""Which stored set-ups may start an engine.

A run's folder can come from anyone, and it names modules to import, programs to start and servers to send a
key to. So these are taken from it only if this user has run or agreed to the same set-up on this machine.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mtt_tui.config.folders import state_folder
from mtt_tui.config.layers import Role
from mtt_tui.config.options import OPTIONS, RunOptions
from mtt_tui.config.spec import EngineSpec, RunSpec
from mtt_tui.engines.registry import abilities_of
from mtt_tui.formats.files import write_atomically

NOT_TRUSTED = "was made by another user, on another machine or by an earlier mtt"
_FOLDER = "trusted-1"
_RISKY_OPTIONS = [name for name, option in OPTIONS.items() if option.needs_trust]


@dataclass(frozen=True, slots=True)
class SetUp:
    options: RunOptions
    engines: dict[str, str]
    """By role, the engines that are not built in."""

    @classmethod
    def of_run(cls, spec: RunSpec, options: RunOptions) -> "SetUp":
        chosen: dict[Role, EngineSpec | None] = {"nlu": spec.nlu, "asr": spec.asr}
        engines: dict[str, str] = {
            role: f"{engine.flag} ({engine.kind})" if engine.title != engine.kind else engine.flag
            for role, engine in chosen.items()
            if engine and not abilities_of(role, engine).runs_here
        }
        return cls(options, engines | ({"speak": spec.voice} if spec.voice else {}))

    @property
    def is_trusted(self) -> bool:
        return self._mark.is_file()

    def trust(self) -> None:
        write_atomically(self._mark, "")

    @property
    def safe_options(self) -> RunOptions:
        """Unless it is trusted: without the risky ones, and with the working directory's config files."""
        if self.is_trusted:
            return self.options
        unset: dict[str, Any] = dict.fromkeys(_RISKY_OPTIONS)
        return replace(self.options, **unset, truth=self.options.truth and Path(self.options.truth.name))

    def facts(self) -> Iterator[tuple[str, str]]:
        """What a person would be agreeing to, each behind its label."""
        yield from self.engines.items()
        for name, value in self._risky_options().items():
            if not name.endswith("_engine"):
                yield next(reversed(OPTIONS[name].flags), "settings"), value

    def _risky_options(self) -> dict[str, str]:
        return {name: str(value) for name in _RISKY_OPTIONS if (value := getattr(self.options, name))}

    @property
    def _mark(self) -> Path:
        # The truth file's place counts, since config files are looked for beside it.
        text = json.dumps([self.engines, self._risky_options(), str(self.options.truth)], sort_keys=True)
        return state_folder() / _FOLDER / hashlib.sha256(text.encode()).hexdigest()[:32]
