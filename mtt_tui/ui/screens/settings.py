"""The run options that the start screen asks for as text."""

from contextlib import suppress
from typing import Any

from mtt_tui.config.options import OPTIONS, RunOptions
from mtt_tui.engines.voices import installed_voice, voice_of
from mtt_tui.model.errors import InputError
from mtt_tui.ui.screens.dialogs import PromptDialog
from mtt_tui.ui.screens.form import Field, Form


def settings_form(options: RunOptions) -> Form[dict[str, Any]]:
    fields = [
        Field(name, str(getattr(options, name) or ""), *option.in_app)
        for name, option in OPTIONS.items()
        if option.in_app
    ]
    return Form("Settings", fields, lambda typed: {name: _value(name, text) for name, text in typed.items()})


class SpeechDialog(PromptDialog):
    """Gives a choice for `--speak`, or nothing for NLU only."""

    def __init__(self, why_no_audio: str) -> None:
        hint = (
            f"{why_no_audio}, but a speech program can say its rows: espeak-ng, piper=VOICE.onnx, or a"
            " command that reads text and writes {out}. Synthetic speech does not score as callers do."
        )
        super().__init__("Test with synthetic speech", hint, installed_voice() or "")

    def objection(self, value: str) -> str | None:
        try:
            if value:
                voice_of(value, None)
        except InputError as error:
            return str(error)
        return None


def _value(name: str, text: str) -> Any:
    kind = OPTIONS[name].kind
    with suppress(ValueError):
        if not text or kind.accepts(value := kind.from_text(text)):
            return value if text else None
    raise InputError(f"The {name} must be {kind.wanted}.")
