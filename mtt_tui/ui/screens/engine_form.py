"""Setting up a named engine."""

import json
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.events import DescendantFocus
from textual.widgets import Input, Static

from mtt_tui.config.options import RunOptions
from mtt_tui.model.errors import InputError
from mtt_tui.reports.styled import BAD, QUIET, plain
from mtt_tui.runs.history import shown_path
from mtt_tui.text.secrets import redact
from mtt_tui.ui.screens.dialogs import Dialog
from mtt_tui.workflows.engine_setup import EngineChoice, save_engine

_SECRET_HINT = "It is kept in your own secrets file; or write ${NAME} to read the environment."


class EngineForm(Dialog[str | None]):
    """Gives the name that the engine was saved under."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "save", "save", priority=True),
        Binding("tab,down", "app.focus_next", "next field", priority=True),
        Binding("up", "app.focus_previous", show=False, priority=True),
        Binding("escape", "dismiss(None)", "cancel"),
    ]

    def __init__(self, choice: EngineChoice, options: RunOptions) -> None:
        super().__init__(f"Set up {choice.spec.kind} for {choice.role.upper()}")
        self._choice, self._options = choice, options
        self._hints = {"name": "What --nlu-engine and --asr-engine will call it."}
        self._fields = {"name": _field("name", choice.spec.name or f"my-{choice.spec.kind}")}
        for setting in choice.settings:
            if not setting.advanced:
                text = _written(choice.spec.settings.get(setting.name))
                # Show neither a secret nor the URL or header that holds one: leave such a field out.
                if setting.secret or "${" in text or redact(text) == text:
                    field = self._fields[setting.name] = _field(setting.name, text, secret=setting.secret)
                    field.placeholder = "needed" if setting.required else _written(setting.default)
                    self._hints[setting.name] = f"{setting.help}. {_SECRET_HINT if setting.secret else ''}"

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(classes="form", can_focus=False):
            for name, field in self._fields.items():
                yield HorizontalGroup(Static(plain(name, QUIET)), field)
        yield Static(id="hint")

    @on(DescendantFocus)
    def explain_field(self, event: DescendantFocus) -> None:
        hint = self._hints.get(event.widget.name or "", "")
        self.query_one("#hint", Static).update(plain(hint[:1].upper() + hint[1:], QUIET))

    def action_save(self) -> None:
        typed = {name: field.value for name, field in self._fields.items()}
        name = typed.pop("name").strip()
        try:
            path = save_engine(self._choice, name, typed, self._options)
        except (InputError, OSError) as error:
            self.query_one("#hint", Static).update(plain(f"✗ {error}", BAD))
        else:
            self.notify(f"Saved in {shown_path(path)}", markup=False)
            self.dismiss(name)


def _written(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, default=str)


def _field(name: str, value: str, *, secret: bool = False) -> Input:
    field = Input(value, name=name, compact=True, password=secret and "${" not in value)
    field.cursor_blink = False
    return field
