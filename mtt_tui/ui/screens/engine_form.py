"""Setting up a named engine."""

import json
from collections.abc import Iterator
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.text.secrets import redact
from mtt_tui.ui.screens.form import Field, Form
from mtt_tui.workflows.engine_setup import EngineChoice, save_engine

_SECRET_HINT = "It is kept in your own secrets file; or write ${NAME} to read the environment."


def engine_form(choice: EngineChoice, options: RunOptions) -> Form[tuple[str, Path]]:
    """The form gives the engine's name and the file that it was saved in."""

    def save(typed: dict[str, str]) -> tuple[str, Path]:
        name = typed.pop("name")
        return name, save_engine(choice, name, typed, options)

    return Form(f"Set up {choice.spec.kind} for {choice.role.upper()}", list(_fields(choice)), save)


def _fields(choice: EngineChoice) -> Iterator[Field]:
    name = choice.spec.name or f"my-{choice.spec.kind}"
    yield Field("name", name, "What --nlu-engine and --asr-engine will call it.")
    for setting in choice.settings:
        text = _written(choice.spec.settings.get(setting.name))
        by_reference = "${" in text
        # A URL or header with a secret written into it is left out rather than shown.
        if not setting.advanced and (setting.secret or by_reference or redact(text) == text):
            yield Field(
                setting.name,
                text,
                hint=f"{setting.help}. {_SECRET_HINT if setting.secret else ''}",
                placeholder="needed" if setting.required else _written(setting.default),
                secret=setting.secret and not by_reference,
            )


def _written(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, default=str)
