"""The run options that the start screen asks for as text."""

from contextlib import suppress
from typing import Any

from mtt_tui.config.option_table import OPTIONS
from mtt_tui.config.options import RunOptions
from mtt_tui.model.errors import InputError
from mtt_tui.ui.screens.form import Field, Form

_HINTS = {
    "language": ("A code such as en or fr-CA.", "the project's, else English"),
    "channel": ("Which channel of a stereo clip has the caller, from 1.", "1"),
    "threshold": ("An intent less confident than this, from 0 to 1, counts as no intent.", "none"),
}


def settings_form(options: RunOptions) -> Form[dict[str, Any]]:
    fields = [Field(name, str(getattr(options, name) or ""), *hints) for name, hints in _HINTS.items()]
    return Form("Settings", fields, lambda typed: {name: _value(name, text) for name, text in typed.items()})


def _value(name: str, text: str) -> Any:
    kind = OPTIONS[name].kind
    with suppress(ValueError):
        if not text or kind.accepts(value := kind.from_text(text)):
            return value if text else None
    raise InputError(f"The {name} must be {kind.wanted}.")
